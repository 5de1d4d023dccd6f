import { detectorOf } from '../../src/core/rules/rule.js';
import { scan } from '../../src/scan/scan.js';

/** Scans a folder for one pattern. */
export function scanFolder({ root }, pattern, { sample, ...rest } = {}, settings = {}) {
  const detector = detectorOf([{ pattern, target_extensions: ['.js'], ...rest }]);
  return scan(
    { root, settings: { include_vendored: false, exclude: [], ...settings } },
    [{ id: 'A', detector, sample }],
    { maxLineChars: 400 },
  );
}
