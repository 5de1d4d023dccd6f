import { HARNESS } from '../../formats/harness-config.js';
import type { Edit, Editor } from './editor.js';
import { harnessList, harnessPage } from './harness.js';
import { hookEditor } from './hook.js';
import { indexLine } from './index-line.js';
import { section } from './section.js';

export function editorFor({ target, path }: Pick<Edit, 'target' | 'path'>, isUpdate: boolean): Editor {
  if (target === 'settings-hook') return hookEditor;
  if (target === 'rule-proposal') return indexLine;
  if (path === HARNESS.rules) return harnessList;
  if (target !== 'harness-rule') return section;
  return isUpdate ? section : harnessPage;
}
