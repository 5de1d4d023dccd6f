import { join, resolve } from 'node:path';
import { DEFAULT_ARTIFACTS, FILES } from '../core/artifact-names.js';
import type { Coverage } from '../core/evidence/coverage.js';
import type { Problem, Result } from '../core/problems.js';
import type { Phase } from '../core/run-state.js';
import { shellWord } from '../core/text.js';
import type { WorkLeft } from '../core/work.js';
import { judgedByNameWarnings } from '../run/judged-by-name-warning.js';
import { type ConfigOptions, commandOn, locate, type Place, pathIn, placeAround } from '../run/place.js';
import type { RuleSummary, SourceSummary } from '../run/summaries.js';
import { VERSION } from '../store/environment.js';
import { shown } from '../store/paths.js';

// Importing these would load every part that they export, which takes longer than reading the note.
const { hash } = process.getBuiltinModule('node:crypto');
const { readdirSync, readFileSync } = process.getBuiltinModule('node:fs');

/** Where a run stands, with no path in it. */
export interface Summary {
  run_id: string;
  phase: Phase;
  /** The host orchestrator's state. */
  state: string | null;
  sources: SourceSummary[];
  /** Empty until every rule is scored. */
  rules: RuleSummary[];
  /** What the rules found when they were measured. Null until then, with the gate off, and for rules about tool calls. */
  work: WorkLeft | null;
  /** The entries of each source, counted by heading. Null until they have been found, and for a run in format 1. */
  coverage: Coverage | null;
  /** Rules without `every_use` whose hits an earlier release called true because a name resolved. */
  judged_by_name: string[];
  needs: 'source' | 'agent' | 'decision' | null;
  /** Set while unread entries keep the run from its seal. It can seal without them only if it has a rule. */
  awaits_reading: { can_withhold: boolean } | null;
}

export interface StatusResult extends Result, Summary {
  /** Files that were edited or damaged. */
  errors: Problem[];
  /** What to do next. Null once sealed. */
  next: string | null;
  /** Each is for this run, and ready to paste. */
  commands: Record<'check' | 'review' | 'run', string>;
}

export function toStatus(place: Place, workspace: string, summary: Summary, errors: Problem[]): StatusResult {
  const handoff = pathIn(place, FILES.awaitingAgent);
  const advice = {
    source: `Mend a source (see ${pathIn(place, FILES.fetchErrors)}) or name another, then run`,
    agent: summary.awaits_reading
      ? waysToRead(handoff, summary.awaits_reading.can_withhold)
      : `Do what ${handoff} asks, then run`,
    decision: `Settle the rules in ${pathIn(place, FILES.actionRequired)}, then run`,
    nothing: errors.length > 0 ? 'Mend the errors, then run' : 'Run',
  }[summary.needs ?? 'nothing'];
  const next = summary.phase === 'SEALED' ? null : `${advice}: ${commandOn(place, 'run')}`;
  const warnings = judgedByNameWarnings(summary.judged_by_name, commandOn(place, 'run', ['--remeasure']));
  const commands = {
    check: writeCheckCommand(place, workspace),
    review: commandOn(place, 'review'),
    run: commandOn(place, 'run'),
  };
  return { ok: summary.needs === null && errors.length === 0, ...summary, errors, next, commands, warnings };
}

function writeCheckCommand(place: Place, workspace: string): string {
  const isDefault = place.dir === resolve(place.cwd, DEFAULT_ARTIFACTS);
  const asPath = (path: string) => shellWord(path.startsWith('-') ? `./${path}` : path);
  const manifest = isDefault ? '' : ` --manifest ${asPath(pathIn(place, FILES.manifest))}`;
  const path = shown(place, workspace);
  return `ruleseal check${path === '.' ? '' : ` ${asPath(path)}`}${manifest}`;
}

function waysToRead(handoff: string, canWithhold: boolean): string {
  const read = `To have the unread entries read, do what ${handoff} asks, or choose a model with --agent anthropic or --agent-command.`;
  const withhold = canWithhold ? ' To seal without them, add --on-reject withhold.' : '';
  return `${read}${withhold} Then run`;
}

/** A note of another version has other fields, and is worked out anew. */
const NOTE_VERSION = 5;

interface Files {
  names: readonly string[];
  read(name: string): Buffer | undefined;
}

/**
 * Working out where a run stands means parsing and scoring it again. So each change leaves the answer behind, under a
 * hash of every file that it depends on. Only `status` reads it; no step, and no check of a seal, ever does.
 */
export function toStatusNote(summary: Summary, files: Files, config: Buffer | undefined): string {
  return `${JSON.stringify({ schema_version: NOTE_VERSION, fingerprint: fingerprintOf(summary, files, config), summary })}\n`;
}

/** Undefined if anything has changed since the note was left, or cannot be read: the full check then says what. */
export function readStatusNote(options: ConfigOptions): StatusResult | undefined {
  try {
    const config = readFileSync(resolve(options.cwd ?? '.', options.runConfig));
    const settings = JSON.parse(config.toString());
    const place = placeAround(options, settings.artifacts_path);
    const files = { names: readdirSync(place.dir), read: (name: string) => readFileSync(join(place.dir, name)) };
    const { fingerprint, summary }: { fingerprint: string; summary: Summary } = JSON.parse(
      files.read(FILES.status).toString(),
    );
    const isSettled = !files.names.includes('.ruleseal-stage');
    return isSettled && fingerprint === fingerprintOf(summary, files, config)
      ? toStatus(place, locate(place, settings, settings.workspace_path ?? 'workspace'), summary, [])
      : undefined;
  } catch {
    return undefined;
  }
}

function fingerprintOf(summary: Summary, { names, read }: Files, config: Buffer | undefined): string {
  // Samples and verdicts bear on where a run stands only through its report.
  const bearing = names.includes(FILES.report)
    ? /^0[01][.-].*\.(?:jsonl?|txt)$/
    : /^0[01]-.*\.(?:jsonl?|txt)$|seal\.json$/;
  const inputs = names.filter((name) => bearing.test(name) && name !== FILES.status).sort();
  const hashes = [config, ...inputs.map(read)].map((content) => hash('sha256', content ?? ''));
  return hash('sha256', JSON.stringify([VERSION, NOTE_VERSION, summary, inputs, hashes]));
}
