#!/usr/bin/env node
import type * as Command from './process.js';
import type * as QuickHook from './quick-hook.js';

const { readFileSync } = process.getBuiltinModule('node:fs');
const { Script } = process.getBuiltinModule('node:vm');

/**
 * V8 can crash on compiled code that is damaged, or that another Node made. So the file is named after its Node, and holds the code
 * twice: comparing the copies is quicker than loading a module that has a checksum.
 */
function readCompiled(script: URL, use: string): Buffer | undefined {
  try {
    const both = readFileSync(new URL(`${script}${use}.${process.version}-${process.platform}-${process.arch}.cache`));
    const code = both.subarray(0, both.length / 2);
    return code.length > 0 && code.equals(both.subarray(code.length)) ? code : undefined;
  } catch {
    // V8 then compiles the script itself, which is only slower.
    return undefined;
  }
}

/** As scripts/bundle.js has built it. `use` names compiled code that would take other commands too long to load. */
function load<Exports>(name: string, requireAt: (url: URL) => unknown, use = ''): Exports {
  const url = new URL(`${name}.script`, import.meta.url);
  const script = new Script(readFileSync(url).toString(), { filename: url.href, cachedData: readCompiled(url, use) });
  return script.runInThisContext()(requireAt(url), url.href);
}

const argv = process.argv.slice(2);
const quickHook = argv[0] === 'hook' ? load<typeof QuickHook>('quick-hook', () => process.getBuiltinModule) : undefined;
if (!quickHook?.passesQuickly(argv.slice(1))) {
  // The script's names are shortened, so its stack traces would tell nothing.
  const { runProcess } = process.env.RULESEAL_DEBUG
    ? await import('./process.js')
    : load<typeof Command>(
        'command',
        process.getBuiltinModule('node:module').createRequire,
        argv[0] === 'run' ? '.run' : '',
      );
  await runProcess(argv);
}
