// Tries each feature on each vendor, and holds the manual's tables to what happened.
// `npm run docs:features` writes them.
import { writeFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { readProjectFile, tableUnder } from '../../support/index.js';
import { PARAMETERS, PATHS, SMALLEST, TOOLS } from '../translation/callers.js';
import { startStage, VENDOR_MODELS, VENDORS } from './stage.js';

const isCloud = (id) => /^(azure|bedrock|gemini|vertex)/.test(id);
const PAGES = [
  ['docs/vendors.md', VENDORS.filter((id) => !isCloud(id))],
  ['docs/clouds.md', VENDORS.filter(isCloud)],
];
const { gateway, watching } = await startStage(VENDOR_MODELS);

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const asking = (part) => ({
  messages: [{ role: 'user', content: [{ type: 'text', text: 'In json.' }, part].filter(Boolean) }],
});
const image = (url) => asking({ type: 'image_url', image_url: { url } });
const schema = { ...PARAMETERS, required: ['x'], additionalProperties: false };
const tools = TOOLS.chat;
const withTool = (more) => ({
  tools: [{ type: 'function', function: { name: 'f', parameters: schema, ...more } }],
});

/** Each is the fields of a Chat request with the feature, and those of the same request without. */
const FEATURES = {
  Tools: [{ tools }],
  'Strict tools': [withTool({ strict: true }), withTool()],
  'A forced tool': [{ tools, tool_choice: 'required' }, { tools }],
  '`parallel_tool_calls`': [{ tools, parallel_tool_calls: false }, { tools }],
  'Base64 images': [image(`data:image/png;base64,${PIXEL}`), asking()],
  'Images by URL': [image('https://example.com/a.png'), asking()],
  PDFs: [
    asking({
      type: 'file',
      file: { filename: 'a.pdf', file_data: 'data:application/pdf;base64,JVBERi0x' },
    }),
    asking(),
  ],
  'JSON mode': [{ ...asking(), response_format: { type: 'json_object' } }, asking()],
  'JSON schema': [{ response_format: { type: 'json_schema', json_schema: { name: 'a', schema } } }],
  'A level of effort': [{ reasoning_effort: 'high' }],
  'Reasoning off': [{ reasoning_effort: 'none' }],
  'Stop sequences': [{ stop: ['END'] }],
  '`temperature`': [{ temperature: 0.5 }],
  '`seed`': [{ seed: 1 }],
  Penalties: [{ presence_penalty: 1 }],
  '`n` above 1': [{ n: 2 }],
  '`logprobs`': [{ logprobs: true }],
};

const post = (model, path, body) =>
  watching(model, () => gateway.post(path, { ...body, model: `${model}-first` }));

async function outcomeOf(model, [fields, without = {}]) {
  const { sent: plain } = await post(model, PATHS.chat, { ...SMALLEST.chat, ...without });
  const { sent, result } = await post(model, PATHS.chat, { ...SMALLEST.chat, ...fields });
  if (result.headers.get('x-seawall-fallback-reason') === 'unsupported') return 'skipped';
  if (result.headers.get('x-seawall-model') !== model) return `FAILS with ${result.status}`;
  if (result.headers.has('x-seawall-dropped')) return 'dropped';
  // Nova reasons only on request.
  if (model === 'bedrock' && fields.reasoning_effort === 'none') return 'yes';
  return JSON.stringify(sent) === JSON.stringify(plain) ? 'LOST' : 'yes';
}

it.each(PAGES)('the table of features in %s is what the gateway does', async (path, models) => {
  const rows = [];
  for (const [name, probe] of Object.entries(FEATURES)) {
    rows.push([name, ...(await Promise.all(models.map((model) => outcomeOf(model, probe))))]);
  }
  const embeds = async (model) =>
    (await gateway.post('/v1/embeddings', { model, input: 'a' })).ok ? 'yes' : 'skipped';
  // A cloud's embeddings take models of their own, which clouds/embeddings.spec.ts tries.
  if (!models.some(isCloud)) rows.push(['Embeddings', ...(await Promise.all(models.map(embeds)))]);
  expect(rows.flat().filter((cell) => /^(FAILS|LOST)/.test(cell))).toEqual([]);
  rows.unshift(['Tried on', ...models.map((id) => VENDOR_MODELS[id].name.split('/').at(-1))]);

  if (process.env.WRITE_FEATURE_TABLE) {
    const head = ['Feature', ...models.map((id) => `\`${VENDOR_MODELS[id].type}\``)];
    const table = [head, head.map(() => '---'), ...rows]
      .map((cells) => `| ${cells.join(' | ')} |\n`)
      .join('');
    const page = readProjectFile(path).replace(/^\| Feature .*\n(\|.*\n)+/m, table);
    writeFileSync(new URL(`../../../${path}`, import.meta.url), page);
  }
  expect(tableUnder(path, 'Features')).toEqual(rows);
});
