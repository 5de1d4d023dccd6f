import { FILES, verdictsFile } from '../../core/artifact-names.js';
import type { Approval } from '../../core/gate/policy.js';
import { isObject, toJsonText } from '../../core/json.js';
import type { JudgedHit } from '../../core/precision/score.js';
import { type FalsePositiveClass, toVerdictsFile, type Verdict } from '../../core/precision/verdicts.js';
import { fail } from '../../core/problems.js';
import type { StoredDraft, TrackedRule } from '../../run/draft.js';
import { readOptional } from '../../run/inspect.js';
import type { ConfigOptions } from '../../run/place.js';
import { scoreStored } from '../../run/report.js';
import { placeOfConfig } from '../../run/run-view.js';
import { readSample, readVerdicts } from '../../run/samples.js';
import { caseOf, casesOf, confirmCase, openForReview, type ReviewCase } from '../review-cases.js';
import { changeRun, Run } from '../run.js';
import { readPhase } from '../run-status.js';
import { save } from '../save.js';
import { storeReport } from '../steps/store-report.js';
import { applyPlan, planRules, readRulesInput, stageManifest } from '../steps/write-rules.js';
import { recordOverride } from './override.js';

export interface ReviewOptions extends ConfigOptions {
  /** By default, every rule. */
  ruleIds?: readonly string[] | undefined;
}

export interface ReviewList {
  cases: ReviewCase[];
  /** Rules that still wait for a sample or for verdicts. */
  unscored: number;
  /** Null while the run is sealed. */
  next: string | null;
}

export type HitAnswer =
  { verdict: 'TRUE_POSITIVE' | 'UNDECIDABLE' } | { verdict: 'FALSE_POSITIVE'; kind: FalsePositiveClass };

/** A person's answers. Each is one commit under the run's lock, which is never held while they think. */
export class Review {
  readonly #options: ReviewOptions;

  constructor(options: ReviewOptions) {
    this.#options = options;
  }

  /** `dropped` names rules that were asked for and are gone. */
  async list(dropped: readonly string[] = []): Promise<ReviewList> {
    const run = await Run.open(placeOfConfig(this.#options), this.#options);
    const found = casesOf(
      run,
      openForReview(run),
      this.#options.ruleIds?.filter((id) => !dropped.includes(id)),
    );
    return { ...found, next: (await readPhase(run)).phase === 'SEALED' ? null : run.command('run') };
  }

  /** Returns the case as it stands with that verdict. The file that it replaces stays in the history. */
  judge(shown: ReviewCase, hit: JudgedHit, answer: HitAnswer, person: string): Promise<ReviewCase> {
    return this.#change(shown, `${person} judged a hit of ${shown.rule.id}`, (run, stored, tracked) => {
      const sampled = readSample(run, tracked);
      const verdicts = readVerdicts(run, sampled);
      const judged_by = `person:${person}`;
      const name = verdictsFile(tracked.rule.id);
      if (!verdicts.some((verdict) => verdict.judged_by === judged_by)) run.artifacts.archive(name);
      const verdict: Verdict = {
        hit_id: hit.hit_id,
        verdict: answer.verdict,
        ...(answer.verdict === 'FALSE_POSITIVE' && { false_positive_class: answer.kind }),
        reason: `Decided in review at ${hit.file}:${hit.line}, where ${hit.judged_by} had said: ${hit.reason}`,
        judged_by,
      };
      run.artifacts.write(name, toJsonText(toVerdictsFile(sampled.sample, sampled.sampleHash, [...verdicts, verdict])));
      rescore(run, stored);
      return caseOf(run, tracked);
    });
  }

  override(shown: ReviewCase, approval: Approval): Promise<void> {
    return this.#change(shown, `override: ${shown.rule.id}, approved by ${approval.approved_by}`, (run, stored) => {
      recordOverride(run, shown.rule.id, approval);
      rescore(run, stored);
    });
  }

  /** Takes the rule out of the rules input. Who did so and why goes to the evidence map, with the other candidates. */
  drop(shown: ReviewCase, { approved_by, reason }: Approval): Promise<void> {
    const { id, name, evidence_text } = shown.rule;
    return this.#change(shown, `dropped: ${id}, by ${approved_by}`, (run) => {
      const given =
        readRulesInput(run) ??
        fail(
          'INPUT_NOT_FOUND',
          `${run.pathOf(FILES.extractedRules)} does not exist, so ${id} cannot be taken out of it. Restore it, or run write-manifest without the rule.`,
        );
      const dropped = {
        suspected_change: name,
        reason: `Rule ${id} was dropped by ${approved_by}: ${reason}`,
        source_label: evidence_text[0]?.source_label ?? '',
        line: evidence_text[0]?.first_line,
      };
      const input = {
        ...given.input,
        rules: given.input.rules.filter((rule) => !isObject(rule) || rule.id !== id),
        rejected_candidates: [...(given.input.rejected_candidates ?? []), dropped],
      };
      run.artifacts.archive(FILES.extractedRules);
      run.artifacts.write(FILES.extractedRules, toJsonText(input));
      const stored = applyPlan(run, planRules(run, { ...given, input }));
      stageManifest(run, stored.draft);
      rescore(run, stored);
    });
  }

  #change<T>(
    shown: ReviewCase,
    message: string,
    work: (run: Run, stored: StoredDraft, tracked: TrackedRule) => T,
  ): Promise<T> {
    return changeRun(placeOfConfig(this.#options), this.#options, async (run) => {
      const stored = openForReview(run);
      const value = work(run, stored, confirmCase(run, stored, shown));
      await save(run, { message: `review: ${message}` });
      return value;
    });
  }
}

/** While another rule waits for verdicts there is no whole report to store; `run` writes it later. */
function rescore(run: Run, stored: StoredDraft): void {
  const scored = readOptional(run, () => scoreStored(run, stored));
  if (scored) storeReport(run, scored);
}
