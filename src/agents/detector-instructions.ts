/** Examples that a model is shown. A test has the writer try each of them. */
export const SHOWN = {
  argument: {
    symbols: [{ language: 'python', module: 'oven.db', name: 'Tray' }],
    shapes: [
      {
        language: 'python',
        rule: {
          pattern: '$API($$$ARGS)',
          not: { has: { field: 'arguments', has: { kind: 'keyword_argument', regex: '^heat' } } },
        },
        rewrite: '$API($$$ARGS, heat=$LOW)',
        imports: { LOW: { language: 'python', module: 'oven.db', name: 'LOW' } },
      },
    ],
    examples: { rewrites: [{ before: 'Tray(Bun)', after: 'Tray(Bun, heat=LOW)' }], no_match: ['Tray(Bun, heat=HIGH)'] },
  },
  option: {
    rule: { pattern: { context: '({oldKey: $V})', selector: 'pair' }, inside: { pattern: '$API($$$)', stopBy: 'end' } },
    rewrite: 'newKey: $V',
  },
  prop: {
    rule: {
      kind: 'property_identifier',
      regex: '^oldProp$',
      inside: { kind: 'jsx_attribute', inside: { has: { field: 'name', pattern: '$API' } } },
    },
    rewrite: 'newProp',
  },
  keyword: {
    rule: {
      pattern: { context: 'f(old=$V)', selector: 'keyword_argument' },
      inside: { inside: { pattern: '$API($$$)' } },
    },
    rewrite: 'new=$V',
  },
  origin: { rule: { pattern: '$F($$$ARGS)' }, from: { F: '$API().vent' } },
  setting: { files: ['**/*.properties', '**/*.yml'], path: 'oven.fan.*', rename: 'oven.air.*' },
  dependency: {
    files: ['**/pom.xml'],
    path: 'project.dependencies.dependency.artifactId',
    value: '^old-jar$',
    set: 'new-jar',
  },
  template: { pattern: '(\\{% *)oldtag\\b', files: ['**/*.html'], scope: 'all', rewrite: '$1newtag' },
};

const show = (name: keyof typeof SHOWN) => JSON.stringify(SHOWN[name]);

export const DETECTOR_INSTRUCTIONS = `Give a rule one of these three, the first that fits.

"shapes" are ast-grep rules for javascript (also TypeScript and JSX), python and java. $A is one node and $$$A any number.
$API ends in a use of the rule's symbols, under any alias or qualifier; write $OBJ.$API($A) to capture the receiver. Quotes
and layout do not matter. List a shape for each form, the narrowest first: a match belongs to the first shape that has it,
and is left as it is if that has no rewrite.
${show('argument')}
- "constraints": {"A":{"regex":"^'up'$"}} or {"A":{"kind":"object"}} narrow a capture, and so does "types": {"A":"string | number"}.
- "from" says that a capture's value comes from the symbols, whatever the code calls it: through a variable, by destructuring,
  or directly. This finds t.vent() after t = Tray(), and vent() after {vent} = Tray(): ${show('origin')}
  Where a function goes or changes, also find what code does with its result in this way, and never by a variable's usual name.
  A rewrite may rely on such a name, so end with a shape without a rewrite for the uses that have another. Examples need the binding too.
- An option's key: ${show('option')}
- A JSX prop: ${show('prop')}
- In <$API $$$A size=$V $$$B />, $V is the prop's value with its quotes or braces.
- A Python keyword: ${show('keyword')}

"keys" find a setting or a dependency in properties, YAML, JSON, TOML or XML, nested or dotted. "value" is a regex.
${show('setting')}
${show('dependency')}

"patterns" are for the rest, such as templates. Each is a regex for both JavaScript and Python, tried on each line unless
multiline, with "extensions" or else globs as "files". $1 is a group, also before a digit. Comments are passed over unless "scope" is "all", which the tags of a
template need, as they run within <!-- --> too: ${show('template')}

Give a "rewrite" wherever the lines show the new form and a replacement's symbol cannot say it. It takes the place of the
whole match; a shape's "" deletes that with its comma. Of two that overlap, the inner is made only within a capture. Each key of "imports" is a capture that spells that symbol, which is imported if need be. Each name or string
that a rewrite adds must be part of what it matches, or stand in the cited lines: add any line that spells it to also_lines.
It needs examples.rewrites, the guide's own before and after if it has
them, without imports: before must become after, and after must no longer match. Edits that are right only together, as of an opening and a
closing tag, go into one rule. Leave a rewrite out where a person must choose.`;

export const HOSTED_INSTRUCTIONS = `Such a rule needs "patterns" with "extensions", and no shapes, keys, files or rewrites. A pattern is a regex for both
JavaScript and Python, tried on each line unless multiline, outside comments.`;
