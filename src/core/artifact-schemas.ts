import type * as z from 'zod';
import { FILES, sampleFile, verdictsFile } from './artifact-names.js';
import { evidenceMapSchema } from './evidence/evidence-map.js';
import { fetchErrorsSchema, sourceIndexSchema } from './evidence/source.js';
import { ledgerEntrySchema } from './ledger/events.js';
import { reportSchema } from './precision/report.js';
import { sampleSchema } from './precision/sample.js';
import { verdictsSchema } from './precision/verdicts.js';
import { extractedRulesSchema } from './rules/input.js';
import { manifestSchema } from './rules/manifest.js';
import { runConfigSchema } from './run-config.js';
import { phaseHistoryLineSchema, runStateSchema } from './run-state.js';
import { envelopeSchema } from './seal/dsse.js';
import { statementSchema } from './seal/statement.js';

/** What `schemas/<key>.schema.json` describes. A `*` stands for a rule's id; a `.jsonl` file has one value per line. */
export const ARTIFACT_SCHEMAS: Record<string, { file: string; schema: z.ZodType }> = {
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
};

export function schemaKeyOf(name: string): string | undefined {
  return Object.entries(ARTIFACT_SCHEMAS).find(([, { file }]) => {
    const [start = '', end] = file.split('*');
    return end === undefined ? name === file : name.startsWith(start) && name.endsWith(end);
  })?.[0];
}
