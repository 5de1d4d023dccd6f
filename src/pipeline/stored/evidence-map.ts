import { FILES } from '../../core/artifact-names.js';
import { type EvidenceMap, evidenceMapSchema } from '../../core/evidence/evidence-map.js';
import { collecting } from '../../core/problems.js';
import type { Run } from '../run-context.js';

/** Undefined when the map is missing or damaged. Not for a check that must fail in that case. */
export function evidenceMapIfReadable(run: Run): EvidenceMap | undefined {
  return evidenceMapSchema.safeParse(collecting([], () => run.artifacts.readJson(FILES.evidenceMap))).data;
}
