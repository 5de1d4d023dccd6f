import { readFileSync } from 'node:fs';
import type { Ajv2020 } from 'ajv/dist/2020.js';
import { FILES } from '../core/artifact-names.js';
import { schemaKeyOf } from '../core/artifact-schemas.js';
import { type Problem, problem } from '../core/problems.js';

import type { RunView } from '../run/run-view.js';
import { packageFile } from '../store/environment.js';

let ajv: Ajv2020 | undefined;

/** Checks files against `schemas/`, which is what other programs read them by. */
export async function checkAgainstSchemas({ artifacts, ledger }: RunView, names: readonly string[]) {
  const { Ajv2020 } = await import('ajv/dist/2020.js');
  ajv ??= new Ajv2020({ strict: false, validateSchema: false, code: { optimize: false } });
  const problems: Problem[] = [];
  for (const name of names) {
    const key = schemaKeyOf(name);
    if (!key) continue;
    if (!ajv.getSchema(key))
      ajv.addSchema(JSON.parse(readFileSync(packageFile(`schemas/${key}.schema.json`), 'utf8')), key);
    const values = name === FILES.ledger ? ledger.entries : [artifacts.readJson(name)];
    if (values.every((value) => ajv?.validate(key, value))) continue;
    const cause = `${ajv.errorsText(ajv.errors, { dataVar: name })}, by schemas/${key}.schema.json`;
    problems.push(problem('SEAL_INVALID', `${cause}. Restore the file, or seal anew.`));
  }
  return problems;
}
