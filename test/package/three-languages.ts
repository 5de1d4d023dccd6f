import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { done } from '../support/project.js';

const VERSIONS = { 1: ['spin', 'stop'], 2: ['stop'] };
const LIBRARIES = ['loom', 'kiln', 'mill.jar'];

/** Two versions of a library in each language. The second has lost `spin`. */
export function writeLibraries(folder) {
  for (const [version, names] of Object.entries(VERSIONS)) {
    const cwd = join(folder, version);
    const declare = (one) => names.map(one).join('\n');
    const files = {
      'loom/package.json': JSON.stringify({ name: 'loom', version: `${version}.0.0` }),
      'loom/index.d.ts': declare((name) => `export declare function ${name}(): void;`),
      'kiln/__init__.py': declare((name) => `def ${name}(): ...`),
      'Mill.java': `package org.mill; public class Mill { ${declare((name) => `public void ${name}() {}`)} }`,
    };
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
    execFileSync('javac', ['-d', 'classes', 'Mill.java'], { cwd });
    execFileSync('jar', ['cf', 'mill.jar', '-C', 'classes', '.'], { cwd });
  }
}

/** The ruleseal that `app` has installed upgrades all three, so it has used every native program and grammar. */
export async function expectToUpgrade(app, libraries) {
  app.write('src/a.ts', "import * as loom from 'loom';\nloom.spin();\nloom.stop();\n");
  app.write('src/b.py', 'import kiln\nkiln.spin()\nkiln.stop()\n');
  app.write('src/C.java', 'class C { void use(org.mill.Mill mill) {\nmill.spin();\nmill.stop(); } }\n');
  const ruleseal = (...args) =>
    app.spawn(app.path('node_modules/.bin/ruleseal'), args, { RULESEAL_CACHE_DIR: app.path('.cache') });
  const [old, fresh] = Object.keys(VERSIONS).map((version) => LIBRARIES.map((name) => join(libraries, version, name)));
  await done(ruleseal('run', '--workspace', 'src', '--upgrade', ...fresh, '--upgrade-from', ...old));
  const { findings } = JSON.parse((await done(ruleseal('check', 'src', '--json'), 1)).stdout);
  expect(findings.map(({ file, line, confirmed_by }) => `${file}:${line} ${confirmed_by}`).sort()).toEqual([
    'C.java:2 javac',
    'a.ts:2 typescript',
    'b.py:2 python-names',
  ]);
}
