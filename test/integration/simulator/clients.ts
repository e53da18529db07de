import Anthropic from '@anthropic-ai/sdk';
import { Ollama } from 'ollama';
import OpenAI from 'openai';
import type { Behaviour, ProviderType } from '#simulator';
import { startSimulator } from '../../support/index.js';

export const simulator = await startSimulator();
export const hi = [{ role: 'user' as const, content: 'hi' }];

/** Each API that answers prompts, with its smallest request. */
export const APIS = {
  chat: { type: 'openai', path: '/chat/completions', body: { messages: hi } },
  responses: { type: 'openai', path: '/responses', body: { input: 'hi' } },
  qwen: { type: 'qwen', path: '/chat/completions', body: { messages: hi } },
  messages: { type: 'anthropic', path: '/v1/messages', body: { messages: hi, max_tokens: 2048 } },
  ollama: { type: 'ollama', path: '/api/chat', body: { messages: hi } },
} as const;

export type Api = keyof typeof APIS;

let providers = 0;

/** A provider for one test, and the ways to call it. */
export function provider(script: Behaviour | Behaviour[] = []) {
  const name = `p${++providers}`;
  simulator.script(name, script);
  const url = (type: ProviderType) => simulator.baseUrl(type, name);
  const options = { apiKey: 'key', maxRetries: 0 };
  const send = (type: ProviderType, path: string, body: unknown, init: RequestInit = {}) =>
    fetch(url(type) + path, {
      method: 'POST',
      body: JSON.stringify(body),
      ...init,
      headers: { 'anthropic-version': '2023-06-01', ...init.headers },
    });

  return {
    name,
    greeting: `Hello from the simulated provider ${name}.`,
    calls: () => simulator.calls(name),
    openai: (type: ProviderType = 'openai') => new OpenAI({ ...options, baseURL: url(type) }),
    anthropic: () => new Anthropic({ ...options, baseURL: url('anthropic') }),
    ollama: () => new Ollama({ host: url('ollama') }),
    send,
    ask(api: Api, fields: object = {}, init?: RequestInit) {
      const { type, path, body } = APIS[api];
      return send(type, path, { model: 'm', stream: false, ...body, ...fields }, init);
    },
  };
}
