// The benchmark's reference: each pattern on each line, sharing no code with the scanner.
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

const [tree, patternsFile, extension] = process.argv.slice(2);
const rules = JSON.parse(readFileSync(patternsFile, 'utf8')).map(({ id, pattern }) => ({
  id,
  regex: new RegExp(pattern),
}));
for (const entry of readdirSync(tree, { recursive: true, withFileTypes: true })) {
  if (!entry.isFile() || !entry.name.toLowerCase().endsWith(extension)) continue;
  const path = join(entry.parentPath, entry.name);
  const lines = readFileSync(path, 'utf8').split(/\r\n?|\n/);
  for (const { id, regex } of rules) {
    for (let index = 0; index < lines.length; index++) {
      if (regex.test(lines[index])) process.stdout.write(`${id}\t${relative(tree, path)}\t${index + 1}\n`);
    }
  }
}
