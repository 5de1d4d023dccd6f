import { lastNameOf } from '../../core/evidence/check.js';
import type { Warning } from '../../core/problems.js';
import { plural } from '../../core/text.js';
import type { CodeFiles } from '../code-files.js';
import { refuted, unresolved } from '../resolution.js';
import type { Api, Sighting, Workspace } from '../resolver.js';
import { type Answer, type Attribution, attribute, type JavaReference } from './javac.js';
import { whyUnusable } from './jvm.js';

// A use of what the old version had need not break: a subclass may keep the method, another overload may take these
// arguments, or the code may be migrated already. So javac looks at those places again, with the new version.

/** `removed` are the APIs that the new version lacks. Only the files that may use one are compiled again. */
export async function askNewVersion(
  removed: readonly Api[],
  first: Attribution,
  paths: readonly string[],
  files: CodeFiles,
  { upgrade, progress }: Workspace,
): Promise<Pick<Attribution, 'answers'> & { warnings: Warning[] }> {
  const symbols = removed.flat();
  const gone = new Set(symbols.flatMap((one) => [one.module, '?'].map((owner) => `${owner} ${lastNameOf(one)}`)));
  const mayBeGone = ({ name, owners, related = [], element }: JavaReference) =>
    [...owners, ...related, ...(element === 'UNRESOLVED' ? ['?'] : [])].some((owner) => gone.has(`${owner} ${name}`));
  const suspects = gone.size > 0 ? paths.filter((path) => first.references.in(path).some(mayBeGone)) : [];
  const fresh = suspects.length > 0 ? await upgrade?.open('java', 'new') : undefined;
  if (!fresh) return { answers: new Map(), warnings: [] };
  progress(`Resolving names in ${plural(suspects.length, 'Java file')} against the new version`);
  const names = [...new Set(symbols.map(lastNameOf))];
  try {
    return { answers: (await attribute(files, suspects, names, fresh, progress)).answers, warnings: [] };
  } catch (error) {
    const message = `${whyUnusable(error)} with the new version, so a finding may be code that compiles against it.`;
    return { answers: new Map(), warnings: [{ code: 'RESOLVER_FELL_BACK', message }] };
  }
}

/** The sighting of a removed API, given the answers at its place. `new Oven()` has one for the type and one for the call. */
export function spareIfItCompiles(sighting: Sighting, api: Api, answers: readonly Answer[]): Sighting {
  const isAboutCall = api.some(({ name }) => name === '<init>');
  const { answer } = answers.find(({ creates }) => creates === isAboutCall) ?? {};
  if (!answer || sighting.resolution.verdict === 'FALSE_POSITIVE') return sighting;
  const subject = `By javac, the name on line ${sighting.line}`;
  const resolution =
    answer === 'compiles'
      ? refuted(`${subject} compiles against the new version.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT')
      : unresolved(`${subject} may compile against the new version, where the type of an argument is not known.`);
  return { ...sighting, resolution, isTheApi: false };
}
