import type { IncomingMessage } from 'node:http';
import { anthropic } from './anthropic/anthropic.vendor.js';
import { azure } from './azure/azure.vendor.js';
import { bedrock } from './bedrock/bedrock.vendor.js';
import { deepseek } from './compatible/deepseek.vendor.js';
import { groq } from './compatible/groq.vendor.js';
import { mistral } from './compatible/mistral.vendor.js';
import { openrouter } from './compatible/openrouter.vendor.js';
import { qwen } from './compatible/qwen.vendor.js';
import { together } from './compatible/together.vendor.js';
import { vllm } from './compatible/vllm.vendor.js';
import { xai } from './compatible/xai.vendor.js';
import { control } from './control.js';
import { readForm } from './form.js';
import { gemini, vertex } from './google/google.vendors.js';
import { ollama } from './ollama/ollama.vendor.js';
import { openai } from './openai/openai.vendor.js';
import type { Call, Providers } from './provider.js';
import { CallHandler } from './call-handler.js';
import { type JsonReply, readBody, type Wire } from './wire.js';

export const vendors = {
  openai,
  anthropic,
  ollama,
  deepseek,
  groq,
  mistral,
  openrouter,
  qwen,
  together,
  vllm,
  xai,
  azure,
  bedrock,
  gemini,
  vertex,
};
export type ProviderType = keyof typeof vendors;

const NAME = String.raw`\w[\w.-]{0,99}`;
export const PROVIDER_NAME = new RegExp(`^${NAME}$`);
const PROVIDER_PATH = new RegExp(`^/(${NAME})/(${Object.keys(vendors).join('|')})(/[^?]*)`);
const CONTROL_PATH = new RegExp(`^/control/providers(?:/(${NAME}))?$`);

/** Serves a provider's call on `wire`. Any other reply is returned, for the caller to send. */
export async function route(
  providers: Providers,
  request: IncomingMessage,
  wire: Wire,
): Promise<JsonReply | undefined> {
  const { url = '', method = '', headers } = request;
  const bytes = await readBody(request);
  if (!bytes) return [413, { error: 'The body is too large.' }, { connection: 'close' }];
  if (wire.closed) return undefined;

  const controlled = CONTROL_PATH.exec(url);
  if (controlled) return control(providers, controlled[1], request, bytes.toString());

  const [, name, type, path] = PROVIDER_PATH.exec(url) ?? [];
  if (!name || !path) {
    return [404, { error: 'Call /NAME/TYPE/..., as in /a/openai/v1/chat/completions.' }];
  }
  const vendor = vendors[type as ProviderType];
  const provider = providers.named(name);
  const body = (await readForm(bytes, headers['content-type'])) ?? parseLeniently(bytes.toString());
  const call: Call = { path, headers, body, startedAt: Date.now(), closedEarly: false };
  const step = provider.begin(call, bytes.length);
  wire.onClose((early) => {
    call.status = wire.status;
    if (wire.hungUp) call.wasCut = true;
    provider.end(call, early);
  });

  const isLacking = step.behaviour.chatOnly && path.includes('/responses');
  const endpoint = method === 'POST' && !isLacking && vendor.endpoints.get(path);
  if (!endpoint) {
    const message = `There is no ${method} ${path}.`;
    return [404, vendor.errorBody({ ...vendor.failures.bad_request, message })];
  }
  await new CallHandler(provider, vendor, call, step, wire).serve(endpoint);
  return undefined;
}

function parseLeniently(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
