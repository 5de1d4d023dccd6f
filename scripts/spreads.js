// In Node 20, each object that `{ ...some, more }` makes gets a hidden class of its own. Making it takes some forty times
// as long as usual, and all code that reads it is slow too. A literal that begins by naming its usual prototype means the
// same, and is built the usual way.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parse } from '@ast-grep/napi';

const LEADING_SPREAD = {
  kind: 'spread_element',
  nthChild: { position: 1, ofRule: { not: { kind: 'comment' } } },
  inside: { kind: 'object' },
};

for (const name of readdirSync('dist', { recursive: true }).filter((one) => /\.(?:c?js|script)$/.test(one))) {
  const text = readFileSync(`dist/${name}`, 'utf8');
  const spreads = text.includes('...') ? parse('JavaScript', text).root().findAll({ rule: LEADING_SPREAD }) : [];
  const starts = spreads.map((node) => node.range().start.index).sort((a, b) => a - b);
  const pieces = [0, ...starts].map((start, index) => text.slice(start, starts[index]));
  if (starts.length > 0) writeFileSync(`dist/${name}`, pieces.join('__proto__: Object.prototype, '));
}
