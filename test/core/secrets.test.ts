import { expect, test } from 'vitest';
import { maskSecrets } from '../../src/core/secrets.js';
import { isOutsideRange } from '../../src/core/versions.js';

test.each([
  ['const apiKey: string = "abcd-efgh";', 'const apiKey: string = "<masked>";'],
  ["{ 'client_secret': 'abcdefgh' }", "{ 'client_secret': '<masked>' }"],
  ['db.password=abcdefgh', 'db.password=<masked>'],
  ['<password>abcdefgh</password>', '<password><masked></password>'],
  [`use(ghp_${'a'.repeat(36)})`, 'use(<masked>)'],
  [`"${'a1B2'.repeat(12)}"`, '"<masked>"'],
  ['Authorization: Bearer abcdef123456789', 'Authorization: Bearer <masked>'],
])('%s is masked', (line, masked) => {
  expect(maskSecrets(line)).toBe(masked);
});

test.each(['token = lexer.next()', 'new TlsRsaPremasterSecretParameterSpecification(1)', "req.param('id')"])(
  '%s is left as it is',
  (line) => {
    expect(maskSecrets(line)).toBe(line);
  },
);

test.each([
  ['5.1', '4', '5', false],
  ['4.2', '4', '5', false],
  ['3.9', '4', '5', true],
  ['6', '4', '5', true],
  ['1.26', '1.26', '2.0', true],
  ['soon', '4', '5', false],
  ['3', 'unspecified', '5', false],
])('a change in %s lies outside %s to %s: %s', (version, from, to, isOutside) => {
  expect(isOutsideRange(version, from, to)).toBe(isOutside);
});
