import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { rewriteTexts } from './rewrite-texts.js';

const mask = (text) => text.replaceAll('secret', '"*"');
const rewritten = (json) => rewriteTexts(Buffer.from(json), mask)?.toString();

it('changes only the texts, and keeps the spelling of all else', () => {
  expect(rewritten('{ "seed": 12345678901234567890,\n"secret" : [ "a secret", "\\u00e9" ] }')).toBe(
    '{ "seed": 12345678901234567890,\n"secret" : [ "a \\"*\\"", "\\u00e9" ] }',
  );
});

it('finds a text however it is escaped', () => {
  expect(JSON.parse(rewritten('{"content":"s\\u0065cret"}'))).toEqual({ content: '"*"' });
});

it.each([
  { model: 'secret', messages: [{ role: 'tool', tool_call_id: 'secret', name: 'secret' }] },
  { input: [{ type: 'reasoning', id: 'secret', encrypted_content: 'secret' }] },
  { input: [{ content: [{ encrypted_content: 'secret'.repeat(20) }] }] },
  { image_url: { url: `data:image/png;base64,${'secret'.repeat(20)}` } },
])('leaves alone what steers a request or is no text: %j', (body) => {
  expect(rewritten(JSON.stringify(body))).toBeUndefined();
});

it("rewrites a sub-agent's task that is only called encrypted", () => {
  const bodyOf = (task) => JSON.stringify({ input: [{ content: [{ encrypted_content: task }] }] });
  expect(rewritten(bodyOf('Use the secret.'))).toBe(bodyOf('Use the "*".'));
});

it("rewrites any member of a tool's arguments, which stay JSON", () => {
  const given = { name: 'secret', nested: [{ id: 'secret' }] };
  const masked = { name: '"*"', nested: [{ id: '"*"' }] };
  const body = { messages: [{ content: [{ input: given }], arguments: JSON.stringify(given) }] };
  const [message] = JSON.parse(rewritten(JSON.stringify(body))).messages;
  expect([message.content[0].input, JSON.parse(message.arguments)]).toEqual([masked, masked]);
});

it("rewrites a long number and an unusual name in the caller's own data, and nowhere else", () => {
  const json = '{"seed":123456789,"metadata":{"a@b":[123456789,-1.5e9,12,true],"plain_1":0}}';
  expect(rewriteTexts(Buffer.from(json), (text) => `<${text}>`).toString()).toBe(
    '{"seed":123456789,"metadata":{"<a@b>":["<123456789>",-1.5e9,12,true],"plain_1":0}}',
  );
});

it('gives what rewriting the parsed value gives', async () => {
  // It changes no name, since a plain one is never offered.
  const upper = (text) => (names.has(text) ? text : text.toUpperCase());
  const names = new Set();
  await fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'grapheme' }), (value) => {
      const json = JSON.stringify({ metadata: { value } });
      names.clear();
      JSON.parse(json, (name, item) => names.add(name) && item);
      const expected = JSON.parse(json, (_, item) =>
        typeof item === 'string' ? upper(item) : item,
      );
      expect(JSON.parse(rewriteTexts(Buffer.from(json), upper) ?? json)).toEqual(expected);
    }),
    { seed: 14, numRuns: 300 },
  );
});
