import { expect, it, jest } from '@jest/globals';
import * as fc from 'fast-check';
import { RequestBytes } from '#core';
import { parseJsonBody } from '../json/json-body.js';
import { readForm, writeForm } from './form.js';

function rewrite(bytes, type) {
  const { fields, upload } = readForm(RequestBytes.of(Buffer.from(bytes)), type);
  const { body, headers } = writeForm(parseJsonBody(fields).value, upload);
  return new Response(Buffer.concat([body].flat()), { headers }).formData();
}

const entriesOf = (form) =>
  Promise.all(
    [...form].map(async ([name, value]) => [
      name,
      value.name ?? value,
      value.name && Buffer.from(await value.bytes()).toString('hex'),
    ]),
  ).then((entries) => entries.sort(([a], [b]) => a.localeCompare(b)));

it("a form that is written anew reads the same to Node's own parser", async () => {
  const text = fc.string({
    unit: fc.constantFrom('a', 'é', '潮', '"', '-', ' ', '\r\n'),
    maxLength: 900,
    size: 'max',
  });
  const field = fc.tuple(fc.constantFrom('prompt', 'language', 'include[]', '__proto__'), text);
  const file = fc.tuple(
    fc.constantFrom('file', 'image[]'),
    fc
      .tuple(fc.uint8Array(), fc.nat(3), fc.constantFrom('a.mp3', 'é 潮.png'))
      .map(([bytes, large, name]) => new File([bytes, new Uint8Array(large * 20_000)], name)),
  );
  const property = fc.asyncProperty(
    fc.array(fc.oneof(field, file), { minLength: 1 }),
    async (parts) => {
      const form = new FormData();
      for (const [name, value] of parts) form.append(name, value);
      const sent = new Response(form);
      const read = await rewrite(await sent.arrayBuffer(), sent.headers.get('content-type'));
      expect(await entriesOf(read)).toEqual(await entriesOf(form));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

const withPart = (head, content = '') =>
  rewrite(`--x\r\n${head}\r\n\r\n${content}\r\n--x--`, 'multipart/form-data; boundary=x');

it.each([
  `name="file"; filename*=UTF-8''a%0D%0A%22%3B%20name%3D%22model`,
  `name="file"; filename*=UTF-8''%E0%A4%A`,
  `name="file"; filename*=nonsense''a`,
  'name="file"; filename="a\\\\"',
])('a part with %s stays one file, and prints nothing', async (names) => {
  const warn = jest.spyOn(console, 'warn');
  const form = await withPart(`Content-Disposition: form-data; ${names}`);
  expect([[...form.keys()], warn.mock.calls]).toEqual([['file'], []]);
});

it('refuses more text than a prompt could be', () => {
  const head = 'Content-Disposition: form-data; name="prompt"';
  expect(() => withPart(head, 'a'.repeat(8 * 2 ** 20 + 1))).toThrow(/8 MB outside its files/);
});
