#!/usr/bin/env node
import type * as Command from './process.js';
import type * as QuickHook from './quick-hook.js';

const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { Script } = process.getBuiltinModule('node:vm');

/** As scripts/bundle.js has built it. Only the Node that compiled it may load its compiled code: another can crash on it. */
function load<Exports>(name: string, requireAt: (url: URL) => unknown): Exports {
  const url = new URL(`${name}.script`, import.meta.url);
  const compiled = new URL(`${url}.${process.version}-${process.platform}-${process.arch}.cache`);
  const cachedData = existsSync(compiled) ? readFileSync(compiled) : undefined;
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
