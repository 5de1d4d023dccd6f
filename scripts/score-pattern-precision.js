#!/usr/bin/env node
import { runProcess } from '../dist/cli/process.js';

await runProcess(['score-pattern-precision', ...process.argv.slice(2)]);
