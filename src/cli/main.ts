#!/usr/bin/env node
import type * as Command from './process.js';
import type * as QuickHook from './quick-hook.js';

const { readFileSync } = process.getBuiltinModule('node:fs');
const { Script } = process.getBuiltinModule('node:vm');

/** As scripts/bundle.js has built it. A V8 of another version ignores the cache, and compiles the script itself. */
function load<Exports>(name: string, requireAt: (url: URL) => unknown): Exports {
  const url = new URL(`${name}.script`, import.meta.url);
  const cachedData = readFileSync(new URL(`${url}.cache`));
  const script = new Script(readFileSync(url).toString(), { filename: url.href, cachedData });
  return script.runInThisContext()(requireAt(url), url.href);
}

const argv = process.argv.slice(2);
const quickHook = argv[0] === 'hook' ? load<typeof QuickHook>('quick-hook', () => process.getBuiltinModule) : undefined;
if (!quickHook?.passesQuickly(argv.slice(1))) {
  // The script's names are shortened, so its stack traces would tell nothing.
  const { runProcess } = process.env.RULESEAL_DEBUG
    ? await import('./process.js')
    : load<typeof Command>('command', process.getBuiltinModule('node:module').createRequire);
  await runProcess(argv);
}
