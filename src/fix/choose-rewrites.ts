import { lastNameOf } from '../core/evidence/check.js';
import { sha256 } from '../core/hash.js';
import { groupBy, once, remember } from '../core/maps.js';
import type { ApiSymbol } from '../core/rules/rule.js';
import { hasWord } from '../core/text.js';
import type { Proposal } from '../detect/edits.js';
import type { CodeFile } from '../languages/code-files.js';
import type { Surroundings } from '../languages/surroundings.js';
import { type Node, offsetOf } from '../languages/syntax.js';
import { findForks, findVersionTests } from '../languages/version-tests.js';
import type { Drafts } from './drafts.js';
import type { Group, Unfixed } from './group.js';
import { findLinks } from './linked-rewrites.js';
import type { RewriteRequest } from './request.js';

const GUARDED = 'stands in code that tests for another version';

/** Each try costs a compiler's run, so in one file only this many linked groups are tried apart. Further ones share a try. */
const MOST_TRIED_APART = 16;

/** One group for each variable that rewrites take away, and for the rest one for each rule and file.
 * `surroundings` is undefined for files in no language. */
export function chooseRewrites(
  requests: readonly RewriteRequest[],
  drafts: Drafts,
  surroundings: Surroundings | undefined,
  left: Unfixed[],
): Group[] {
  return [...groupBy(requests, ({ file }) => file)].flatMap(([file, here]) => {
    const code = drafts.open(file);
    const hash = code && sha256(code.whole.text);
    if (!code || code.path.endsWith('.ipynb') || here.some(({ textHash }) => textHash !== hash)) {
      left.push({
        file,
        reason: file.endsWith('.ipynb') ? 'a notebook is not edited' : 'it has changed since it was read',
      });
      return [];
    }
    const root = surroundings?.parse(code);
    const isGuarded = surroundings && root && buildGuardTest(code, root, surroundings);
    const changes = here.flatMap(({ finding, line, symbols, proposals }) =>
      proposals.map((one) => ({
        finding,
        file,
        line,
        proposal: isGuarded?.(one, symbols) ? { ...one, left: GUARDED } : one,
      })),
    );
    const proposed = changes.map(({ proposal }) => proposal);
    const links = surroundings && root ? findLinks(root, surroundings.kinds.names, proposed) : [];
    const linkOf = new Map(links.flatMap((link) => Array.from(link.proposals, (one) => [one, link] as const)));
    const workspaces = new Map(here.map(({ finding, workspace }) => [finding, workspace]));
    return [...groupBy(changes, ({ finding, proposal }) => linkOf.get(proposal) ?? finding.rule_id)].flatMap(
      ([key, own]): Group | [] => {
        const workspace = workspaces.get(own[0].finding) ?? here[0].workspace;
        if (typeof key === 'string') return { subject: key, workspace, changes: own, isTied: false };
        if (!key.stray)
          return { subject: `link ${links.indexOf(key) % MOST_TRIED_APART}`, workspace, changes: own, isTied: true };
        const reason = `the rewrites would take ${key.variable} away, and none mends its use on line ${code.placeOnDisk(code.positionOf(offsetOf(key.stray))).line}`;
        left.push(...own.map(({ line }) => ({ file, line, reason })));
        return [];
      },
    );
  });
}

/** A rewrite's old name is that of its rule's symbols, or else the first that it matches. Its new one is the first that it adds. */
function buildGuardTest(code: CodeFile, root: Node, surroundings: Surroundings) {
  const forks = once(() => findForks(root, surroundings));
  const tests = new Map<string, ReturnType<typeof findVersionTests>>();
  const listNames = (text: string): string[] => text.match(/[A-Za-z_$][\w$]*/g) ?? [];
  return ({ start, end, edits }: Proposal, symbols: readonly ApiSymbol[]): boolean => {
    const matched = code.whole.text.slice(start, end);
    const old = symbols.length > 0 ? symbols.map(lastNameOf) : listNames(matched).slice(0, 1);
    const written = edits.flatMap(({ pieces }) =>
      pieces.flatMap((one) => (typeof one === 'string' ? listNames(one) : [])),
    );
    const next = written.find((name) => !hasWord(matched, name)) ?? old[0];
    if (next === undefined) return false;
    const isTested = remember(tests, [next, ...old].join(), () => {
      const modules = symbols.flatMap(({ module }) => surroundings.listModuleNames(code, module));
      return findVersionTests(code, forks(), { old, next, modules });
    });
    const isMember = old.some((name) => code.text.slice(Math.max(0, start - 1), end).includes(`.${name}`));
    return isTested({ start, end }, !isMember);
  };
}
