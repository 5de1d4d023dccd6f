import type { Rule } from '../core/rules/rule.js';
import type { PackageContext } from '../sources/packages/ecosystem.js';
import type { RunView } from './run-view.js';
import { sourceEntries } from './sources.js';
import { UpgradeSides } from './upgrade-sides.js';

/** What the fetching of packages may use of a run. Each path passes the checks for a config that came with a clone. */
export function packageContextOf(run: RunView): PackageContext {
  return {
    workspace: run.workspace().root,
    locate: (path) => run.admit('upgrade', run.locate(path)),
    javaClasspath: (run.config.java_classpath ?? []).map((entry) => run.admit('java_classpath', run.locate(entry))),
    progress: run.progress,
  };
}

/** The versions that the run has compared, if any. A side that the cache has lost is fetched again, if it may be. */
export function upgradeIn(
  run: RunView,
  rules: readonly Partial<Rule>[] = [],
  mayDownload = true,
): UpgradeSides | undefined {
  const pins = sourceEntries(run).flatMap(({ versions }) => versions ?? []);
  return pins.length > 0 ? new UpgradeSides(pins, { ...packageContextOf(run), mayDownload }, rules) : undefined;
}
