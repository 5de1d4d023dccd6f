import { expect, test } from 'vitest';
import { marked, Upgrade } from '../support/upgrade.js';

const TYPES = 'export interface Plain { size?: number }\nexport interface Fine extends Plain { tight?: boolean }\n';
const takers = (type, own) => `export declare function bleach(options: ${type}): void;
export declare function weave(options: ${type}): void;
export declare function dye(options: { colour?: string; ${own} }): void;
export {};
`;

test.each([
  [
    'its type is not exported',
    'interface Own { size?: number; tight?: boolean }',
    'Own',
    'interface Own { size?: number }',
    'Own',
  ],
  ['they take another type', TYPES, 'Fine', TYPES, 'Plain'],
])('an option that several functions lose is named after none of them, if %s', async (_, old, was, fresh, is) => {
  const project = await Upgrade.sealed(
    `${old}\n${takers(was, 'twice?: boolean')}`,
    `${fresh}\n${takers(is, '')}`,
    "import { dye, weave } from 'loom';\nweave({ tight: true });\ndye({ twice: true });\n",
  );
  const { stdout } = await project.cli('check', 'src');
  expect(stdout).toMatch(/^a\.tsx:2:\d+: HIGH \w+: The option tight of loom is removed/m);
  expect(stdout).toMatch(/^a\.tsx:3:\d+: HIGH \w+: .*loom\.dye/m);
});

test('a prop that a component stops declaring is not gone if its element takes it', async () => {
  const declare = (own) => `
    declare global { namespace JSX { interface IntrinsicElements { a: { href?: string }; b: { id?: string } } } }
    type Tag = keyof JSX.IntrinsicElements;
    export interface LinkProps { ${own} }
    export declare function Link<As extends Tag | Function = 'a'>(
      props: LinkProps & Omit<As extends Tag ? JSX.IntrinsicElements[As] : As, keyof LinkProps>,
    ): null;`;
  const code = `import { Link } from 'loom';
    <Link href="/" />;
    <Link id="top" />; // gone
    <Link tight />; // gone`;
  const project = await Upgrade.sealed(declare('href?: string; id?: string; tight?: true'), declare('as?: Tag'), code);
  expect(await project.found()).toEqual(marked(code));
});
