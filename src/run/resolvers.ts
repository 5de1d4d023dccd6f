import { remember } from '../core/maps.js';
import type { Rule } from '../core/rules/rule.js';
import { moduleAliasesOf } from '../core/run-config.js';
import { askForTypes } from '../detect/table.js';
import { listNewHomes } from '../languages/resolver.js';
import { Resolvers } from '../languages/resolvers.js';
import type { Tree } from '../scan/walk.js';
import { readDraft } from './draft.js';
import { upgradeIn } from './packages.js';
import type { RunView } from './run-view.js';

const started = new WeakMap<RunView, Resolvers>();

/**
 * The resolvers of a run. Their first question is about the symbols of every rule, so that they start once for the
 * sampler, the judge and the rewrites. `sealed` is the tree as `verify` reads it, and then nothing is downloaded.
 */
export function shareResolvers(run: RunView, sealed?: Tree): Resolvers {
  return remember(started, run, () =>
    startResolvers(
      run,
      readDraft(run).rules.map(({ rule }) => rule),
      sealed,
    ),
  );
}

export function startResolvers(run: RunView, rules: readonly Partial<Rule>[], sealed?: Tree): Resolvers {
  return new Resolvers(
    {
      tree: sealed ?? run.measuredTree(),
      aliases: moduleAliasesOf(run.config),
      javaClasspath: (run.config.java_classpath ?? []).map((path) => run.admit('java_classpath', run.locate(path))),
      upgrade: upgradeIn(run, rules, !sealed),
      wantsTypes: askForTypes(rules),
      newHomes: listNewHomes(rules),
      progress: run.progress,
    },
    sealed ? [] : rules.map(({ symbols }) => symbols ?? []),
  );
}
