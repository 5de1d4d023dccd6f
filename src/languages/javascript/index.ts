import { type Language, moduleWords } from '../language.js';
import { readDeclarations } from './declarations.js';
import { readHeadings } from './headings.js';
import { GLOBAL } from './modules.js';
import { javascriptPatterns } from './patterns.js';
import { JavaScriptResolver } from './resolver.js';

export const javascript: Language = {
  readers: [readHeadings, readDeclarations],
  patterns: javascriptPatterns,
  words: ({ symbol }) => moduleWords(symbol, GLOBAL),
  resolver: (workspace) => new JavaScriptResolver(workspace),
};
