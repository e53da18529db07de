import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { GUARDED_KINDS } from '#config';
import { findIn, masked } from './finders.js';

const mask = (text) => masked(text, [...findIn(text, GUARDED_KINDS)].flat());
const PEM = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  .privateKey.export({ type: 'pkcs8', format: 'pem' })
  .trim();
const SAMPLES = [
  ['api_key', `sk-proj-${'a1B2'.repeat(12)}`],
  ['private_key', PEM],
  ['card', '4242 4242 4242 4242'],
  ['email', 'ann.lee+x@mail.example.com'],
  ['phone', '+44 20 7946 0958'],
  ['iban', 'GB82 WEST 1234 5698 7654 32'],
  ['ssn', '078-05-1120'],
];

describe.each(SAMPLES)('a %s', (kind, secret) => {
  it('is masked whole wherever it stands, also across two windows', () => {
    const places = fc.oneof(fc.integer({ min: 32_500, max: 32_800 }), fc.nat(70_000));
    fc.assert(
      fc.property(places, (place) => {
        const [before, after] = [' '.repeat(place), ', and so on.'];
        expect(mask(before + secret + after)).toBe(`${before}[masked ${kind}]${after}`);
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  it('is masked in JSON that is still escaped, which stays JSON', () => {
    expect(JSON.parse(mask(JSON.stringify({ log: `one\n${secret}\ntwo` })))).toEqual({
      log: `one\n[masked ${kind}]\ntwo`,
    });
  });
});

it('masks a card that runs on into other digits, and a key by its name', () => {
  expect(mask('4242 4242 4242 4242 123')).toBe('[masked card] 123');
  expect(mask(`AZURE_API_KEY="${'0a1b'.repeat(8)}"`)).toBe('AZURE_API_KEY="[masked api_key]"');
});

it.each([
  'class="sk-fading-circle-container-wrapper"',
  'order 4111111111111112 at 0.4111111111111111',
  'pem.startsWith("-----BEGIN PRIVATE KEY-----")',
  'logo@2x.png of pkg@1.2.3',
  'DE89370400440532013001 and 900-12-3456',
])('leaves %s alone', (text) => {
  expect(mask(text)).toBe(text);
});
