#!/usr/bin/env node
import { runProcess } from '../dist/cli/process.js';

await runProcess(['sample-pattern-hits', ...process.argv.slice(2)]);
