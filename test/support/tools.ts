import { test } from 'vitest';

/** `test`, or without the tool a skipped test that says why. With RULESEAL_TEST_ALL set, nothing is skipped. */
export function testWith(tool, isPresent) {
  if (isPresent || process.env.RULESEAL_TEST_ALL) return test;
  process.stderr.write(`Skipping the tests that need ${tool}, which is not installed.\n`);
  return test.skip;
}
