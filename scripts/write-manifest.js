#!/usr/bin/env node
import { runProcess } from '../dist/cli/process.js';

await runProcess(['write-manifest', ...process.argv.slice(2)]);
