/* eslint-disable seawall/vendor-names -- these are LiteLLM's names: https://docs.litellm.ai/docs/providers */
import { compact, freeName, type Report } from './report.js';
import type { Section } from './section.js';

interface Kind {
  readonly type: string;
  /** The variables that LiteLLM reads when the file gives no key, or no address. */
  readonly key?: string;
  readonly baseUrl?: string;
}

const own = (type: string, key = `\${${type.toUpperCase()}_API_KEY}`): Kind => ({ type, key });
const compatible = (name: string, baseUrl: string): Kind => ({
  type: 'openai',
  key: `\${${name}_API_KEY}`,
  baseUrl,
});

/** By the prefix of a model's name. */
const KINDS = new Map<string, Kind>([
  ...['openai', 'anthropic', 'gemini', 'groq', 'mistral', 'deepseek', 'openrouter', 'xai'].map(
    (type) => [type, own(type)] as const,
  ),
  ['azure', { type: 'azure', key: '${AZURE_API_KEY:-}', baseUrl: '${AZURE_API_BASE}' }],
  ['bedrock', { type: 'bedrock' }],
  ['vertex_ai', { type: 'vertex' }],
  ['vertex_ai_beta', { type: 'vertex' }],
  ['ollama', { type: 'ollama' }],
  ['ollama_chat', { type: 'ollama' }],
  ['together_ai', own('together', '${TOGETHERAI_API_KEY}')],
  ['dashscope', own('qwen', '${DASHSCOPE_API_KEY}')],
  ['hosted_vllm', { type: 'vllm', baseUrl: '${HOSTED_VLLM_API_BASE}' }],
  ['lm_studio', { type: 'openai', baseUrl: '${LM_STUDIO_API_BASE}' }],
  ['litellm_proxy', compatible('LITELLM_PROXY', '${LITELLM_PROXY_API_BASE}')],
  ['cerebras', compatible('CEREBRAS', 'https://api.cerebras.ai/v1')],
  ['deepinfra', compatible('DEEPINFRA', 'https://api.deepinfra.com/v1/openai')],
  ['fireworks_ai', compatible('FIREWORKS_AI', 'https://api.fireworks.ai/inference/v1')],
  ['moonshot', compatible('MOONSHOT', 'https://api.moonshot.ai/v1')],
  ['nvidia_nim', compatible('NVIDIA_NIM', 'https://integrate.api.nvidia.com/v1')],
  ['perplexity', compatible('PERPLEXITYAI', 'https://api.perplexity.ai')],
  ['sambanova', compatible('SAMBANOVA', 'https://api.sambanova.ai/v1')],
]);

const ENDPOINTS = new Map([
  ['azure', /\/openai\/deployments\/.*/],
  ['anthropic', /\/v1(?:\/messages)?\/?$/],
]);

/** How LiteLLM places a name with no prefix. */
const UNPREFIXED: readonly [RegExp, string][] = [
  [/^(?:ft:|chatgpt|gpt-|o\d|text-embedding-)/, 'openai'],
  [/^claude/, 'anthropic'],
  [/^gemini/, 'vertex_ai'],
  [/^(?:\w+\.)?(?:anthropic|amazon|meta)\./, 'bedrock'],
];

/** LiteLLM's prefix, and the provider's own name for the model. Undefined where Seawall has no such provider. */
export function splitModel(model: string, named: string | undefined) {
  const [first = '', ...rest] = model.split('/');
  const isPrefixed = rest.length > 0 && (named === undefined || named === first);
  const prefix = isPrefixed
    ? first
    : (named ?? UNPREFIXED.find(([pattern]) => pattern.test(model))?.[1]);
  // These choose an API, which Seawall does by itself.
  const name = (isPrefixed ? rest.join('/') : model).replace(
    /^(?:converse|invoke|responses)\//,
    '',
  );
  return prefix !== undefined && KINDS.has(prefix) ? { prefix, name } : undefined;
}

/** One provider for each different account. */
export class Providers {
  readonly entries = new Map<string, object>();
  private readonly ids = new Map<string, string>();

  constructor(private readonly report: Report) {}

  /** `credentials` is the entry of `credential_list` that `params` names. */
  idOf(prefix: string, params: Section, credentials: Section | undefined): string {
    const { report } = this;
    const { type = '', key, baseUrl: usualUrl } = KINDS.get(prefix) ?? {};
    const read = (name: string) => params.text(name) ?? credentials?.text(name);
    const plain = (name: string, usual?: string) => {
      const value = read(name);
      return value === undefined ? usual : report.plain(value);
    };
    const [givenKey, givenUrl] = [read('api_key'), read('api_base') ?? read('base_url')];
    const isOtherServer = prefix === 'openai' && givenUrl?.includes('//api.openai.com') === false;
    if (isOtherServer && !givenKey) {
      report.note(
        params.path,
        'It names no key, so its server gets none. LiteLLM would send it OPENAI_API_KEY.',
      );
    }
    const usualKey = isOtherServer ? undefined : key;
    const apiKey = givenKey
      ? report.secret(givenKey, `${prefix}_api_key`, params.pathOf('api_key'))
      : usualKey;
    const headers = params.section('extra_headers');
    const entry = compact({
      type,
      apiKey,
      baseUrl: givenUrl
        ? report.url(
            withoutEndpoint(givenUrl, type),
            `${prefix}_api_base`,
            params.pathOf('api_base'),
          )
        : usualUrl,
      headers: compact(
        Object.fromEntries(
          headers.names.map((name) => {
            const value = headers.text(name);
            return [name, value && report.secret(value, name, headers.pathOf(name))];
          }),
        ),
      ),
      ...(type === 'bedrock' && { region: plain('aws_region_name', '${AWS_REGION_NAME}') }),
      ...(type === 'vertex' && {
        project: plain('vertex_project', '${VERTEXAI_PROJECT}'),
        location: plain('vertex_location'),
      }),
    });
    return this.ids.getOrInsertComputed(JSON.stringify([prefix, entry]), () => {
      const id = freeName(prefix, this.entries);
      this.entries.set(id, entry ?? {});
      return id;
    });
  }
}

/** LiteLLM takes an address with the call's own path on it. */
function withoutEndpoint(url: string, type: string): string {
  return url
    .replace(ENDPOINTS.get(type) ?? /\/(?:chat\/completions|embeddings)\/?$/, '')
    .replace(/\/$/, '');
}
