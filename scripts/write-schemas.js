// Writes schemas/ from the zod types. With --check it only says whether they are current.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { baselineSchema } from '../dist/check/baseline.js';
import { FILES, sampleFile, verdictsFile } from '../dist/core/artifact-names.js';
import { evidenceMapSchema } from '../dist/core/evidence/evidence-map.js';
import { fetchErrorsSchema, sourceIndexSchema } from '../dist/core/evidence/source.js';
import { ledgerEntrySchema } from '../dist/core/ledger/events.js';
import { reportSchema } from '../dist/core/precision/report.js';
import { sampleSchema } from '../dist/core/precision/sample.js';
import { verdictsSchema } from '../dist/core/precision/verdicts.js';
import { extractedRulesSchema } from '../dist/core/rules/input.js';
import { manifestSchema } from '../dist/core/rules/manifest.js';
import { ruleSchema } from '../dist/core/rules/rule.js';
import { runConfigSchema } from '../dist/core/run-config.js';
import { phaseHistoryLineSchema, runStateSchema } from '../dist/core/run-state.js';
import { envelopeSchema } from '../dist/core/seal/dsse.js';
import { statementSchema } from '../dist/core/seal/statement.js';
import { detectorFields } from '../dist/detect/table.js';
import { lessonsFileSchema } from '../dist/learn/lessons/lesson.js';

/** What `schemas/<key>.schema.json` describes. A `*` stands for a rule's id; a `.jsonl` file has one value per line. */
const SCHEMAS = {
  'run-config': { file: FILES.config, schema: runConfigSchema },
  'run-state': { file: FILES.state, schema: runStateSchema },
  'phase-history-line': { file: FILES.phaseHistory, schema: phaseHistoryLineSchema },
  'source-index': { file: FILES.sourceIndex, schema: sourceIndexSchema },
  'source-fetch-errors': { file: FILES.fetchErrors, schema: fetchErrorsSchema },
  'extracted-rules': { file: FILES.extractedRules, schema: extractedRulesSchema },
  'evidence-map': { file: FILES.evidenceMap, schema: evidenceMapSchema },
  'breaking-changes-manifest': { file: FILES.manifest, schema: manifestSchema },
  'ledger-entry': { file: FILES.ledger, schema: ledgerEntrySchema },
  'precision-sample': { file: sampleFile('*'), schema: sampleSchema },
  'precision-verdicts': { file: verdictsFile('*'), schema: verdictsSchema },
  'precision-report': { file: FILES.report, schema: reportSchema },
  'manifest-seal': { file: FILES.seal, schema: envelopeSchema },
  'seal-statement': { file: `the payload of ${FILES.seal}`, schema: statementSchema },
  lessons: { file: 'learn/lessons.json', schema: lessonsFileSchema },
  baseline: { file: 'the file of check --write-baseline', schema: baselineSchema },
};

/** The core's rule knows only patterns. Each schema that is made from it gets the fields of the other kinds here. */
function addDetectors({ zodSchema, jsonSchema }) {
  if (zodSchema.shape?.fix_strategy !== ruleSchema.shape.fix_strategy) return;
  const { patterns: _, ...others } = z.toJSONSchema(z.object(detectorFields()), { io: 'input' }).properties;
  Object.assign(jsonSchema.properties, others);
}

const folder = new URL('../schemas/', import.meta.url);
const wanted = new Map(
  Object.entries(SCHEMAS).map(([key, { file, schema }]) => {
    const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', override: addDetectors });
    return [`${key}.schema.json`, `${JSON.stringify({ $schema, title: file, ...rest }, null, 2)}\n`];
  }),
);
mkdirSync(folder, { recursive: true });
const stored = (name) => (existsSync(new URL(name, folder)) ? readFileSync(new URL(name, folder), 'utf8') : undefined);
const outdated = [...new Set([...wanted.keys(), ...readdirSync(folder)])].filter(
  (name) => stored(name) !== wanted.get(name),
);

if (process.argv.includes('--check')) {
  for (const name of outdated) console.error(`schemas/${name} is not current. Run: npm run schemas`);
  process.exit(outdated.length > 0 ? 1 : 0);
}
for (const name of outdated) {
  if (wanted.has(name)) writeFileSync(new URL(name, folder), wanted.get(name));
  else rmSync(new URL(name, folder));
}
