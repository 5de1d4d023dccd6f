import { expect, test } from 'vitest';
import { Upgrade } from '../support/upgrade.js';

const declare = (shared, own) => `interface Options { size?: number; ${shared} }
export declare function bleach(options: Options): void;
export declare function weave(options: Options): void;
export declare function dye(options: { colour?: string; ${own} }): void;
`;

test('an option that several functions share is named after none of them', async () => {
  const code = "import { dye, weave } from 'loom';\nweave({ tight: true });\ndye({ twice: true });\n";
  const project = await Upgrade.sealed(declare('tight?: boolean', 'twice?: boolean'), declare('', ''), code);
  const { stdout } = await project.cli('check', 'src');
  expect(stdout).toMatch(/^a\.tsx:2:\d+: HIGH LOOM_BLEACH_TIGHT\w+: The option tight of loom is removed/m);
  expect(stdout).toMatch(/^a\.tsx:3:\d+: HIGH \w+: .*loom\.dye/m);
});
