import { FILES } from '../core/artifact-names.js';
import { digest } from '../core/hash.js';
import { toJsonText } from '../core/json.js';
import {
  type Halt,
  hostStateFor,
  isHostWaiting,
  type Phase,
  type PhaseHistoryLine,
  type RunState,
} from '../core/run-state.js';
import type { Statement } from '../core/seal/statement.js';
import { FORMAT_VERSION } from '../core/shape.js';
import type { DerivedPhase } from '../run/phase.js';
import { sourceEntries } from '../run/sources.js';
import { decodeText } from '../store/decode.js';
import { now } from '../store/environment.js';
import { readIfPresent, writeAtomically } from '../store/files.js';
import { isOurInstructions } from './handoff.js';
import { holdRulesBack } from './host.js';
import type { Run } from './run.js';
import { readPhase, summariseRun } from './run-status.js';
import { toStatusNote } from './status-note.js';

export interface Note {
  /** For the phase history. */
  message: string;
  /** Set by `run`. When another command leaves it out, an earlier halt stays until the phase changes. */
  halt?: Halt | null;
  /** A seal that the command has just checked. */
  seal?: Statement | undefined;
}

/** Commits all that has been staged as one change, with the ledger and the state that go with it. */
export function save(run: Run, note: Note): DerivedPhase {
  const { artifacts } = run;
  run.confirmLock();
  if (run.ledger.length > 0) artifacts.write(FILES.ledger, run.ledger.toText());
  const derived = readPhase(run, note.seal);
  if (run.lastSealed && note.halt === undefined) return derived;
  const { phase } = derived;
  saveConfig(run);
  if (phase === 'SEALED') artifacts.remove(FILES.lastSealed);
  else {
    if (run.lastSealed?.isRemeasured) artifacts.write(FILES.lastSealed, run.lastSealed.manifest);
    if (run.isHosted && run.holdsRulesBack) holdRulesBack(run);
  }
  const halt = haltOf(run, phase, note);
  if (halt !== 'AWAITING_AGENT' && isOurInstructions(run)) artifacts.remove(FILES.awaitingAgent);
  const state = nextState(run, phase, halt);
  // A command that changes nothing else leaves the host's state alone.
  const matters =
    artifacts.changed.length > 0 || note.halt !== undefined || (phase === 'SEALED') !== (run.state.phase === 'SEALED');
  if (matters && digest(state) !== digest(run.state)) {
    if (phase !== run.state.phase || state.state !== run.state.state) addToHistory(run, halt ?? phase, note.message);
    run.state = { ...state, updated_at: now() };
    artifacts.write(FILES.state, toJsonText(run.state));
  }
  if (artifacts.changed.length > 0) noteStatus(run, derived);
  artifacts.commit();
  return derived;
}

function noteStatus(run: Run, derived: DerivedPhase): void {
  const { artifacts, place } = run;
  const { errors, ...summary } = summariseRun(run, derived);
  if (errors.length > 0) artifacts.remove(FILES.status);
  else {
    const files = { names: artifacts.names(), read: (name: string) => artifacts.read(name) };
    const config = run.hasOwnConfig ? artifacts.read(FILES.config) : readIfPresent(place.configPath);
    artifacts.write(FILES.status, toStatusNote(summary, files, config));
  }
}

function saveConfig(run: Run): void {
  const stored = readIfPresent(run.place.configPath);
  if (run.configText === undefined || !run.configWasEdited || (stored && decodeText(stored) === run.configText)) return;
  if (run.hasOwnConfig) run.artifacts.write(FILES.config, run.configText);
  else {
    writeAtomically(run.place.configPath, run.configText);
    // The copy beside the artifacts must go on agreeing with it.
    if (run.artifacts.read(FILES.config)) run.artifacts.write(FILES.config, run.configText);
  }
  run.configWasEdited = false;
}

function haltOf(run: Run, phase: Phase, note: Note): Halt | undefined {
  if (phase === 'INIT' && run.artifacts.read(FILES.fetchErrors) && sourceEntries(run).length > 0)
    return 'AWAITING_SOURCE_INPUT';
  if (note.halt !== undefined) return note.halt ?? undefined;
  const isWaiting = run.state.state === 'AWAITING_AGENT' && run.state.phase === phase && !isHostWaiting(run.state);
  return isWaiting ? 'AWAITING_AGENT' : undefined;
}

function nextState(run: Run, phase: Phase, halt: Halt | undefined): RunState {
  const { state: before, ledger } = run;
  const otherFailure = before.failure_reason === 'ALL_SOURCES_FAILED' ? null : (before.failure_reason ?? null);
  return {
    ...before,
    run_id: before.run_id ?? run.id,
    state: hostStateFor(before, phase, halt),
    current_rule_id: before.current_rule_id ?? null,
    updated_at: before.updated_at,
    failure_reason: halt === 'AWAITING_SOURCE_INPUT' ? 'ALL_SOURCES_FAILED' : otherFailure,
    phase,
    ruleseal: ledger.head && {
      schema_version: FORMAT_VERSION,
      ledger_head: ledger.head.hash,
      rules_input_hash: run.acceptedInput,
    },
  };
}

function addToHistory(run: Run, phase: Phase | Halt, message: string): void {
  const artifacts = run.artifacts.changed.filter((name) => !name.includes('/') && run.artifacts.read(name));
  const status = phase === 'AWAITING_SOURCE_INPUT' ? 'ERROR' : 'OK';
  const line: PhaseHistoryLine = { ts: now(), phase, status, message, artifacts };
  run.artifacts.append(FILES.phaseHistory, `${JSON.stringify(line)}\n`);
}
