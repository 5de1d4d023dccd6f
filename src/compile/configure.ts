import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { applyEdits, modify } from 'jsonc-parser';
import { NEEDS_COMMAND } from '../core/agent-names.js';
import { DEFAULT_ARTIFACTS, FILES } from '../core/artifact-names.js';
import { checkLabel, toLabel } from '../core/evidence/source.js';
import { RECOMMENDED_GATE } from '../core/gate/policy.js';
import { digest, h16 } from '../core/hash.js';
import { isObject, type JsonObject, omit, own, toJsonText } from '../core/json.js';
import { parseJson } from '../core/parse-json.js';
import { fail } from '../core/problems.js';
import type { RunConfig, Upgrade } from '../core/run-config.js';
import { maskText, maskUrls } from '../core/secrets.js';
import { RESOLVER_FORMAT } from '../core/shape.js';
import { listSome } from '../core/text.js';
import { differenceEntries, sourceEntries, wasRead } from '../run/sources.js';
import type { SourceRequest } from '../sources/read-source.js';
import { isUrl, storedAddressOf } from '../sources/source-policy.js';
import { isInside, shown } from '../store/paths.js';
import type { Run } from './run.js';
import { type AgentSettings, agentConfigOf, UNSTORED_OPTIONS } from './run-agent.js';
import { UNSPECIFIED } from './steps/write-rules.js';

/** What `run` puts into the run config. */
export interface RunSettings extends AgentSettings {
  /** URLs, files or folders. */
  sources?: readonly string[] | undefined;
  /** The versions to move to: `name@range`, `name==version`, `group:artifact:version`, `jdk@N`, or paths. */
  upgrade?: readonly string[] | undefined;
  /** The versions to move from, in place of those that are installed. */
  upgradeFrom?: readonly string[] | undefined;
  /** The code that the rules are measured on. */
  workspace?: string | undefined;
  sourceVersion?: string | undefined;
  targetVersion?: string | undefined;
  onReject?: 'halt' | 'confirm' | 'withhold' | undefined;
  includeVendored?: boolean | undefined;
}

/** Writes the settings into the config, or begins one. What they do not mention stays as it is. */
export function configure(run: Run, settings: RunSettings, artifactsDir: string): void {
  const named = (settings.sources ?? []).map((url) => ({ url: url.trim() }));
  for (const { url } of named) checkRequest({ url, label: toLabel(nameOf(url)) });
  noteNamed(run, named, settings.workspace);
  const stored = named.map(({ url }) => ({ url: storedAddressOf(url) }));
  const sources = stored.length > 0 ? labelled(run, stored) : undefined;
  const upgrade = namedUpgrade(run, settings);
  const asked = { sources, upgrade, workspace: settings.workspace };
  if (run.configText === undefined) begin(run, asked, artifactsDir);
  else refuseOtherRun(run, asked);
  const set = (path: string, value: unknown) => editConfig(run, path.split('.'), value);
  if (settings.workspace !== undefined && resolve(run.place.cwd, settings.workspace) !== run.workspacePath)
    set('workspace_path', settings.workspace);
  set('source_version', settings.sourceVersion);
  set('target_version', settings.targetVersion);
  set('sources', sources);
  set('upgrade', upgrade);
  const { agent, agent_options } = agentConfigOf(run.config, settings);
  if (agent === 'command' && !agent_options?.command && run.state.phase !== 'SEALED') fail('USAGE', NEEDS_COMMAND);
  set('agent', agent);
  storeAgentOptions(run, omit(agent_options ?? {}, UNSTORED_OPTIONS));
  set('scan.include_vendored', settings.includeVendored);
  set('precision_gate.on_reject', settings.onReject);
}

function namedUpgrade(run: Run, { upgrade = [], upgradeFrom = [] }: RunSettings): Upgrade | undefined {
  const given = [...upgrade, ...upgradeFrom].map((value) => value.trim());
  if (given.length === 0) return undefined;
  if (given.includes(''))
    fail('USAGE', '--upgrade and --upgrade-from may not be blank. Give a version, such as ethers@6.');
  run.named.upgrade = given.map((value) => run.locate(value));
  const stored = run.config.upgrade;
  const to = upgrade.length > 0 ? given.slice(0, upgrade.length) : stored?.to;
  const from = upgradeFrom.length > 0 ? given.slice(upgrade.length) : stored?.from;
  if (!to) fail('USAGE', '--upgrade-from names the old version. Name the new one too, with --upgrade.');
  return { to, ...(from && { from }) };
}

function storeAgentOptions(run: Run, options: JsonObject): void {
  for (const key of UNSTORED_OPTIONS) {
    const value = run.config.agent_options?.[key];
    if (value === undefined) continue;
    const was = JSON.stringify(maskText(maskUrls(value)));
    run.warn(
      'SETTING_REMOVED',
      `agent_options.${key} is never stored, and was taken out of the config. It was ${was}.`,
    );
  }
  if (run.config.agent_options || Object.keys(options).length > 0) editConfig(run, ['agent_options'], options);
}

/** What the user names may lie anywhere, unlike what a committed config names. */
export function noteNamed(run: Run, sources: readonly { url: string }[], workspace?: string): void {
  for (const { url } of sources) if (isUrl(url)) run.givenUrls.set(storedAddressOf(url), url);
  run.named.sources = sources.flatMap(({ url }) => (isUrl(url) ? [] : pathOfSource(run, url)));
  if (workspace !== undefined) run.named.workspace_path = [resolve(run.place.cwd, workspace)];
}

export function pathOfSource(run: Run, source: string): string {
  return run.locate(/^file:\/\/\//i.test(source) && !/%2f/i.test(source) ? fileURLToPath(source) : source);
}

/** What a command says that the run is about. */
type Job = { sources?: readonly SourceRequest[]; upgrade?: Upgrade; workspace?: string };

function begin(run: Run, { sources, upgrade, workspace = upgrade && '.' }: Job, artifactsDir: string): void {
  if (!(sources || upgrade) || workspace === undefined) {
    const cause = `there is no run in ${shown(run.place, run.place.dir)} yet`;
    fail(
      'USAGE',
      `${cause}. Begin one with --upgrade <version>, or with --source <url, file or folder> and --workspace <folder>, or name one with --run-config.`,
    );
  }
  refuseForeignFolder(run, workspace, artifactsDir);
  const config: RunConfig = {
    schema_version: RESOLVER_FORMAT,
    run_id:
      run.state.run_id ??
      `run-${h16(...(upgrade?.to ?? []), ...(sources ?? []).map(({ label }) => label)).slice(0, 8)}`,
    artifacts_path: artifactsDir,
    workspace_path: workspace,
    source_version: UNSPECIFIED,
    target_version: UNSPECIFIED,
    sources: sources?.map(({ url, label }) => ({ url, label })),
    agent: 'builtin',
    precision_gate: { ...RECOMMENDED_GATE, on_reject: 'confirm' },
  };
  for (const [key, value] of Object.entries(config)) editConfig(run, [key], value);
}

/** The artifacts are never scanned, so a folder that holds the user's own files must not become that. */
function refuseForeignFolder(run: Run, workspace: string, artifactsDir: string): void {
  const { dir, cwd } = run.place;
  if (artifactsDir !== DEFAULT_ARTIFACTS && !isInside(resolve(cwd, workspace), dir)) return;
  const isOurs = (name: string) =>
    /^\.|^0[01][.-]|^report\.html$/.test(name) || Object.values<string>(FILES).includes(name);
  const foreign = run.artifacts.names().filter((name) => !isOurs(name));
  if (foreign.length === 0) return;
  const cause = `${shown(run.place, dir)} holds files that belong to no run: ${listSome(foreign)}`;
  fail('OUTPUT_REFUSED', `${cause}. Give the run a folder of its own with --artifacts-dir.`);
}

/** The default artifacts directory makes it easy to start a second job on top of the first. */
function refuseOtherRun(run: Run, { sources, upgrade, workspace }: Job): void {
  const refuse = (what: string) => {
    const config = shown(run.place, run.place.configPath);
    fail(
      'CONFIG_MISMATCH',
      `${shown(run.place, run.place.dir)} holds a run ${what}. For a new run, pass another --artifacts-dir; to change this one, edit ${config}.`,
    );
  };
  const read = new Set(sourceEntries(run).flatMap((entry) => (wasRead(entry) ? entry.origin : [])));
  const left = configuredSources(run).filter(
    ({ label }) => read.has(label) && sources && !sources.some((source) => source.label === label),
  );
  if (left.length > 0) refuse(`on ${listSome(left.map(({ url }) => url))}, which this command leaves out`);
  const wasCompared = differenceEntries(run).length > 0;
  const dropped = run.config.upgrade?.to.filter((value) => upgrade && !upgrade.to.includes(value)) ?? [];
  if (wasCompared && dropped.length > 0)
    refuse(`on the upgrade to ${listSome(dropped)}, which this command leaves out`);
  if (workspace !== undefined && run.ledger.last('sample') && resolve(run.place.cwd, workspace) !== run.workspacePath) {
    refuse(`that was measured on ${shown(run.place, run.workspacePath)}`);
  }
}

export function configuredSources(run: Run): SourceRequest[] {
  return labelled(run, run.config.sources ?? []);
}

/** A source keeps the label that the config gives it. A new one is named for its file, and numbered if need be. */
function labelled(run: Run, sources: NonNullable<RunConfig['sources']>): SourceRequest[] {
  const addressOf = (url: string) => (isUrl(url) ? storedAddressOf(url) : run.locate(url));
  const known = new Map(run.config.sources?.map(({ url, label }) => [addressOf(url), label]));
  const unique = [...new Map(sources.map((source) => [addressOf(source.url), source]))];
  const given = unique.map(([address, { url, label = known.get(address) }]) => ({
    address,
    url,
    label: label?.trim(),
  }));
  const taken = given.flatMap(({ label }) => label ?? []);
  const twice = taken.find((label, index) => taken.indexOf(label) !== index);
  if (twice) fail('SOURCE_LABEL_TAKEN', `two sources of the run config have the label "${twice}". Give each its own.`);
  return given.map(({ address, url, label }) => {
    if (label) return { url, label };
    const stem = toLabel(nameOf(address));
    let fresh = stem;
    for (let number = 2; taken.includes(fresh) || [...known.values()].includes(fresh); number++)
      fresh = `${stem}-${number}`;
    taken.push(fresh);
    return { url, label: fresh };
  });
}

function nameOf(address: string): string {
  const url = isUrl(address) && URL.canParse(address) ? new URL(address) : undefined;
  const parts = (url ? `${url.hostname}/${url.pathname}` : address)
    .split(/[/\\]/)
    .filter((part) => part && !/^index\.[a-z]+$/i.test(part));
  const last = parts.at(-1) ?? '';
  return last === url?.hostname ? last : last.replace(/(?<=.)(?:\.d)?\.[a-z]{2,8}$/i, '');
}

/** Sets one value in the run config. The rest of the file keeps its order and layout. */
export function editConfig(run: Run, path: readonly string[], value: unknown): void {
  const before = run.configText ?? '{}\n';
  const parsed = parseJson(before, FILES.config);
  const valueAt = (keys: readonly string[]) =>
    keys.reduce((outer, key) => (isObject(outer) ? own(outer, key) : undefined), parsed);
  if (value === undefined || digest([valueAt(path)]) === digest([value])) return;
  const [outer = '', ...inner] = path;
  if (inner.length > 0 && valueAt([outer]) === null) {
    editConfig(run, [outer], {});
    editConfig(run, path, value);
    return;
  }
  const text = before.trimStart().startsWith('{') ? before : toJsonText(parsed);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  run.useConfig(applyEdits(text, modify(text, [...path], value, { formattingOptions })));
}

export function checkRequest({ url, label }: SourceRequest): void {
  if (url.trim() === '') fail('USAGE', 'a source is blank. Give a URL, a file or a folder.');
  checkLabel(label);
  const address = isUrl(url) && URL.canParse(url) ? new URL(url) : undefined;
  if (address?.username || address?.password) {
    const cause = `the address of "${label}" holds a user name or password, which would be stored in the artifacts`;
    fail('USAGE', `${cause}. Download the page yourself, and give that file.`);
  }
}
