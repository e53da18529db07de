import { expect, it } from '@jest/globals';
import { modelOf } from '../../protocol/test/kit.js';
import { vendorOf, VENDORS } from './vendor-list.js';

const quirksAt = (baseUrl, name, type = 'openai') => {
  const model = modelOf({ type, name });
  return vendorOf({ ...model, provider: { ...model.provider, baseUrl } }).quirks;
};

it.each([
  ['https://api.deepseek.com/v1', 'deepseek'],
  ['https://api.groq.com/openai/v1', 'groq'],
  ['https://codestral.mistral.ai/v1', 'mistral'],
  ['https://openrouter.ai/api/v1', 'openrouter'],
  ['https://api.together.xyz/v1', 'together'],
  ['https://eu-west-1.api.x.ai/v1', 'xai'],
  ['https://dashscope.aliyuncs.com/compatible-mode/v1', 'qwen'],
])('the host of %s brings the rules of %s, whatever the model', (baseUrl, type) => {
  expect(quirksAt(baseUrl, 'grok-4.7')).toBe(VENDORS[type].quirks);
});

it.each([
  ['deepseek-flash', 'deepseek'],
  ['mistral-large-2512', 'mistral'],
  ['devstral-latest', 'mistral'],
  ['grok-4.7', 'xai'],
  ['qwen3-coder-plus', 'qwen'],
  ['Qwen/Qwen3.6-27B', 'vllm'],
])('elsewhere, the name %s brings those of %s that skip no request', (name, type) => {
  expect(quirksAt('http://gpus:8000/v1', name)).toEqual({
    ...VENDORS[type].quirks,
    lacks: undefined,
  });
});

it.each([
  ['https://notmistral.ai/v1', 'llama'],
  ['https://proxy.example/api.groq.com', 'llama'],
  ['https://api.openai.com/v1', 'grok-4.7'],
  ['http://gpus:8000/v1', 'deepseek-ai/DeepSeek-V4-Pro'],
  ['http://gpus:11434/v1', 'mistral-small:24b'],
])('%s with %s has no vendor but OpenAI', (baseUrl, name) => {
  expect(quirksAt(baseUrl, name)).toBeUndefined();
});

it("a vendor's own type is never taken for another", () => {
  expect(quirksAt('http://gpus:8000/v1', 'grok-4.7', 'vllm')).toBe(VENDORS.vllm.quirks);
});
