// One line for each vendor. The name that it is exported under is a provider's `type`.
export { anthropic } from './anthropic/anthropic.vendor.js';
export { azure } from './azure/azure.vendor.js';
export { bedrock } from './bedrock/bedrock.vendor.js';
export { deepseek } from './deepseek/deepseek.vendor.js';
export { gemini } from './gemini/gemini.vendor.js';
export { groq } from './groq/groq.vendor.js';
export { mistral } from './mistral/mistral.vendor.js';
export { ollama } from './ollama/ollama.vendor.js';
export { openai } from './openai/openai.vendor.js';
export { openrouter } from './openrouter/openrouter.vendor.js';
export { qwen } from './qwen/qwen.vendor.js';
export { together } from './together/together.vendor.js';
export { vertex } from './vertex/vertex.vendor.js';
export { vllm } from './vllm/vllm.vendor.js';
export { xai } from './xai/xai.vendor.js';
