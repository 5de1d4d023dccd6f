import { type Language, moduleWords } from '../language.js';
import { readPythonNotes } from './entries.js';
import { pythonPatterns } from './patterns.js';
import { PythonResolver } from './resolver.js';

export const python: Language = {
  readers: [readPythonNotes],
  patterns: pythonPatterns,
  words: ({ symbol }) => moduleWords(symbol),
  resolver: (workspace) => new PythonResolver(workspace),
};
