import type { ProviderType } from '#config';
import type { Adapter } from './adapter.js';
import { anthropicAdapter } from './anthropic.adapter.js';
import { ollamaAdapter } from './ollama.adapter.js';
import { openaiAdapter } from './openai.adapter.js';
import { qwenAdapter } from './qwen.adapter.js';

export const ADAPTERS: Readonly<Record<ProviderType, Adapter>> = {
  openai: openaiAdapter,
  anthropic: anthropicAdapter,
  qwen: qwenAdapter,
  ollama: ollamaAdapter,
};
