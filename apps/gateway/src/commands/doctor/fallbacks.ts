// What each route could not serve if its first model went down.
import type { Model, Route } from '#config';
import type { ModelRequest } from '#core';
import { chatCodec } from '#protocol';
import type { Providers } from '#providers';
import { bodyOf, TOOLS } from './probes.js';

const asking = (part?: object) => [
  { role: 'user', content: [{ type: 'text', text: 'In JSON.' }, ...(part ? [part] : [])] },
];
const schema = { type: 'object', properties: {}, additionalProperties: false };

const KINDS = Object.entries({
  tools: { tools: TOOLS },
  'a forced tool': { tools: TOOLS, tool_choice: 'required' },
  'JSON mode': { response_format: { type: 'json_object' } },
  'JSON schemas': { response_format: { type: 'json_schema', json_schema: { name: 'a', schema } } },
  images: {
    messages: asking({ type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } }),
  },
  'images by URL': {
    messages: asking({ type: 'image_url', image_url: { url: 'https://example.com/a.png' } }),
  },
  PDFs: {
    messages: asking({ type: 'file', file: { file_data: 'data:application/pdf;base64,AAAA' } }),
  },
}).map(([kind, fields]): [string, ModelRequest] => [
  kind,
  chatCodec.decode(bodyOf({ model: 'any', messages: asking(), ...fields }), {}),
]);

/** `passed` has, for each model that answered, the probes that it passed. */
export function describeFallbacks(
  { candidates }: Route,
  passed: ReadonlyMap<string, ReadonlySet<string>>,
  providers: Providers,
): string {
  const working = candidates.map(({ model }) => model).filter(({ id }) => passed.has(id));
  const [first] = working;
  if (!first) return 'no model works';
  if (passed.get(first.id)?.has('embeddings')) {
    const twins = working.filter(({ base }) => base === first.base);
    return twins.length > 1
      ? 'has a fallback'
      : `no fallback: only ${first.id} makes these vectors`;
  }
  if (working.length === 1) return `no fallback: only ${first.id} works`;

  const takes = (model: Model, kind: string, request: ModelRequest) =>
    (!kind.includes('tool') || passed.get(model.id)?.has('tool') === true) &&
    !('unsupported' in providers.prepare(request, {}, model, [], true));
  const lone = KINDS.filter(
    ([kind, request]) => working.filter((model) => takes(model, kind, request)).length === 1,
  );
  const gaps = lone.map(([kind]) => kind);
  if (working.every(({ provider }) => provider === first.provider)) {
    gaps.unshift(`an outage of ${first.provider.id}`);
  }
  return gaps.length > 0 ? `no fallback for ${gaps.join(', ')}` : 'has a fallback';
}
