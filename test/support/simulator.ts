import { type ProviderType, type Simulator, startSimulator as start } from '#simulator';
import { onCleanup } from './cleanup.js';

export const MODEL_NAMES: Record<ProviderType, string> = {
  openai: 'gpt-6.2-sol',
  anthropic: 'claude-sonnet-5-6',
  qwen: 'qwen3.8-max',
  ollama: 'llama3.2',
  deepseek: 'deepseek-v4-pro',
  groq: 'openai/gpt-oss-120b',
  mistral: 'mistral-medium-latest',
  openrouter: 'google/gemini-3-flash-preview',
  together: 'moonshotai/Kimi-K2.5',
  vllm: 'Qwen/Qwen3.6-27B',
  xai: 'grok-4.7',
  azure: 'gpt-6.2-sol',
  bedrock: 'us.amazon.nova-2-lite-v1:0',
  gemini: 'gemini-3.8-flash',
  vertex: 'gemini-4-hydrogen',
};

/** Claude has a dialect and paths of its own at these clouds. */
export const CLAUDES_AT_CLOUDS = {
  'bedrock-claude': { type: 'bedrock', name: MODEL_NAMES.anthropic },
  'vertex-claude': { type: 'vertex', name: MODEL_NAMES.anthropic },
};

const PROVIDER_SETTINGS = { bedrock: { region: 'us-east-1' }, vertex: { project: 'simulated' } };

/** A provider's type, or that with more of the model's settings. */
export type ModelSpec = ProviderType | ({ type: ProviderType } & Record<string, unknown>);

/** Starts a simulator that is closed when the test file ends. */
export async function startSimulator(): Promise<Simulator> {
  const simulator = await start();
  onCleanup(() => simulator.close());
  return simulator;
}

/**
 * The `providers`, `models` and `routes` of a config. Each name stands for a simulated provider,
 * its one model, and a route to that model alone. `routes` adds others; a list is short for `models`.
 *
 *     simulated(simulator, { a: 'openai', b: { type: 'ollama', notice: 'Local.' } }, { m: ['a', 'b'] })
 */
export function simulated(
  simulator: Pick<Simulator, 'baseUrl'>,
  models: Record<string, ModelSpec>,
  routes: Record<string, unknown[] | object> = {},
) {
  const config: Record<'providers' | 'models' | 'routes', Record<string, object>> = {
    providers: {},
    models: {},
    routes: {},
  };
  for (const [name, spec] of Object.entries(models)) {
    const { type, ...settings } = typeof spec === 'string' ? { type: spec } : spec;
    const key = type === 'ollama' ? {} : { apiKey: `provider-key-${name}` };
    config.providers[name] = {
      type,
      baseUrl: simulator.baseUrl(type, name),
      ...key,
      ...PROVIDER_SETTINGS[type],
    };
    config.models[name] = { provider: name, name: MODEL_NAMES[type], ...settings };
    config.routes[name] = { models: [name] };
  }
  for (const [name, route] of Object.entries(routes)) {
    config.routes[name] = Array.isArray(route) ? { models: route } : route;
  }
  return config;
}
