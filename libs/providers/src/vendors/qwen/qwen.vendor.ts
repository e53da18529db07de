import { DEVELOPER_ROLE, LATER_SYSTEM } from '#protocol';
import { classifyCompatible, compatibleVendor } from '../openai/compatible.js';

/** Qwen speaks OpenAI's API, but some of the same words mean other things. */
export const qwen = compatibleVendor({
  baseUrl: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
  endpoints: ['embeddings'],
  keyedHosts: /(?:^|\.)aliyuncs\.com$/,
  modelNames: /^qwen[\d.]*-(?:max|plus|flash|turbo|omni|coder-(?:plus|flash))/,
  seller: 'alibaba',

  quirks: {
    // https://github.com/ChatLab/ChatLab/issues/480, https://github.com/can1357/oh-my-pi/issues/958
    refuses: new Set([DEVELOPER_ROLE, LATER_SYSTEM]),
    lacks: ['documents', 'custom tools'],
    lacksNewerCapName: true,
    takesTopK: true,
    temperatureBelow: 2,
    maxStopSequences: Infinity,
    // https://www.alibabacloud.com/help/en/model-studio/deep-thinking
    thinking: {
      on: { enable_thinking: true },
      off: { enable_thinking: false },
      budget: 'thinking_budget',
    },
    efforts: [],
    // https://github.com/QwenLM/qwen-code/issues/7659
    refusesForcedToolWhileThinking: true,
    refusesTokenIds: true,
    lacksBase64Vectors: true,
  },

  // https://www.alibabacloud.com/help/en/model-studio/error-code
  classify(error) {
    const names = [error.code, error.type].map((name) => name.replaceAll('_', '').toLowerCase());
    if (names.includes('arrearage')) return 'no_credit';
    // Here it is the tokens-a-minute limit, not the account's money.
    if (names.includes('insufficientquota')) return 'rate_limit';
    if (names.includes('datainspectionfailed')) return 'content_filter';
    return classifyCompatible(error);
  },

  starter: {
    position: 3,
    variable: 'DASHSCOPE_API_KEY',
    setting: 'apiKey',
    modelId: 'qwen',
    model: { name: 'qwen3.8-max' },
  },
});
