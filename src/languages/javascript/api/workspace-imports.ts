import { posix } from 'node:path';
import { lastNameOf } from '../../../core/evidence/check.js';
import { objectOf } from '../../../core/json.js';
import { oncePer, remember } from '../../../core/maps.js';
import { anyOf, escapeRegex } from '../../../core/text.js';
import type { PackageSet } from '../../../sources/packages/package-set.js';
import { withSlashes } from '../../../store/paths.js';
import type { CodeFiles } from '../../code-files.js';
import { manifestIn } from '../entry-points.js';
import { modulePath } from '../modules.js';
import { describedBy } from '../packages.js';
import { nearestFile } from '../projects.js';

/** All that the reading of a version takes from the workspace. */
export interface WorkspaceImports {
  /** A project that lists only the `@types` of a package has it through another, and so does not choose its version. */
  dependencies: string[];
  /** The modules below the compared packages that its code names. */
  modules: string[];
}

const readIn = oncePer((_files: CodeFiles) => new Map<string, WorkspaceImports>());

/** Both versions of a package share one search of the code. */
export function readWorkspaceImports({ packages }: PackageSet, files: CodeFiles): WorkspaceImports {
  const names = packages.map(({ name }) => describedBy(name));
  return remember(readIn(files), names.join(), () => searchImports(names, files));
}

function searchImports(names: readonly string[], files: CodeFiles): WorkspaceImports {
  const project = nearestFile(withSlashes(files.root), 'package.json');
  const { dependencies, devDependencies } = project ? manifestIn(posix.dirname(project)) : {};
  const specifier = new RegExp(`['"\`](${anyOf(names.map(escapeRegex))}/[^'"\`\\s]*)`, 'g');
  const modules = new Set<string>();
  const words = names.map((module) => lastNameOf({ language: 'javascript', module }));
  for (const [{ text }] of files.openEach(files.spelling(words)))
    for (const [, module = ''] of text.matchAll(specifier))
      modules.add(
        modulePath(module)
          .join('/')
          .replace(/\/(?:index)?$/, ''),
      );
  return {
    dependencies: Object.keys({ ...objectOf(dependencies), ...objectOf(devDependencies) }),
    modules: [...modules].sort(),
  };
}
