import { checkJudge, type JudgeCheck } from '../precision/judges.js';
import type { Ledger } from './ledger.js';

/** How a judge did on the known answers of the whole run. A hit that it was shown twice counts once, by its first verdict. */
export function judgeCheckOf(ledger: Ledger, judge: string): JudgeCheck {
  const events = ledger.all('controls').filter((event) => event.judge === judge);
  const keyed = events.flatMap(({ rule_hash, controls }) =>
    controls.map((control) => [rule_hash + control.hit_id, control] as const),
  );
  return checkJudge([...new Map(keyed.reverse()).values()]);
}
