import { family, TO_HIGH, TO_XHIGH, type Family } from './family.js';

const DEEPSEEK = 'https://api-docs.deepseek.com/guides/thinking_mode';
const AI_SDK_ALIBABA = 'https://www.npmjs.com/package/@ai-sdk/alibaba';
const AI_SDK_MISTRAL = 'https://www.npmjs.com/package/@ai-sdk/mistral';
const AI_SDK_XAI = 'https://www.npmjs.com/package/@ai-sdk/xai';
const GOOGLE_SDK = 'https://www.npmjs.com/package/@google/genai';
const GROQ_SDK = 'https://www.npmjs.com/package/groq-sdk';

/** Open weights, as Hugging Face spells them, whose chat template is stricter than most. */
export const SELF_HOSTED_NAMES = /(?:^|\/)Qwen\d/;

export const OTHERS: readonly Family[] = [
  family(
    /deepseek|kimi/i,
    { reasoningBack: 'needed' },
    'https://github.com/abhigyanpatwari/GitNexus/issues/43',
  ),
  family(
    /^deepseek-(?:flash|pro|reasoner|v[4-9])/,
    { thinking: 'by_default', takesSamplingWhileThinking: false },
    DEEPSEEK,
  ),
  family(
    /\b(?:glm|minimax|mimo)-/i,
    { reasoningBack: 'read' },
    'https://novita.ai/docs/guides/llm-interleaved-thinking',
  ),
  family(
    /^(?:models\/)?gemini-[3-9]/,
    { needsCallSignatures: true },
    'https://ai.google.dev/gemini-api/docs/thought-signatures',
  ),
  family(/^gemini-2\.5/, { thinking: 'by_default', takesThinkingBudget: true }, GOOGLE_SDK),
  family(/^gemini-2\.5-pro/, { thinking: 'always' }, GOOGLE_SDK),
  {
    pattern: /^gemini-(?<major>\d+)(?:\.(?<minor>\d+))?-/,
    versions: [
      {
        from: '3',
        traits: { thinking: 'always', efforts: TO_HIGH, takesSampling: false },
        source: GOOGLE_SDK,
      },
      { from: '4', traits: { efforts: TO_XHIGH }, source: GOOGLE_SDK },
    ],
  },
  // Google says that priority costs 75% to 100% more. Each model that the price library lists has 80%.
  family(
    /^gemini-/,
    { fastPriceFactor: 1.8, flexPriceFactor: 0.5 },
    'https://ai.google.dev/gemini-api/docs/optimization',
  ),
  family(
    /^gemini-[12]\./,
    { paysOnceForSearches: true },
    'https://ai.google.dev/gemini-api/docs/pricing',
  ),
  family(/^gemini-3-pro/, { efforts: ['low', 'high'] }, GOOGLE_SDK),
  family(
    /^(?:meta\.llama|mistral\.)/,
    { needsResultsAlone: true },
    'https://github.com/pydantic/pydantic-ai',
  ),
  family(
    /^amazon\.nova-[2-9]/,
    { thinking: 'on_request', efforts: ['none', ...TO_HIGH], takesReasoningConfig: true },
    'https://www.npmjs.com/package/@ai-sdk/amazon-bedrock',
  ),
  family(/gpt-oss/, { thinking: 'always', efforts: TO_HIGH, reasoningBack: 'read' }, GROQ_SDK),
  {
    // Alibaba's own models. The servers that run its open weights may ignore the newer name.
    pattern: /^qwen(?<major>\d+)(?:\.(?<minor>\d+))?-(?:max|plus|flash|omni)/,
    versions: [
      {
        from: '3.5',
        traits: { needsNewerCapName: true },
        source:
          'https://www.alibabacloud.com/help/en/model-studio/api-compatibility-upgrade-notice',
      },
      { from: '3.6', traits: { reasoningBack: 'read' }, source: AI_SDK_ALIBABA },
      {
        from: '3.8',
        traits: { thinking: 'by_default' },
        source: 'https://docs.apiyi.com/en/news/qwen-3-8-max-launch',
      },
    ],
  },
  {
    pattern: /^qwen\/qwen(?<major>\d+)(?:\.(?<minor>\d+))?-\d+b$/,
    versions: [
      { from: '3', traits: { thinking: 'by_default', efforts: ['none'] }, source: GROQ_SDK },
      { from: '3.8', traits: { efforts: ['none', ...TO_HIGH] }, source: GROQ_SDK },
    ],
  },
  family(
    /^(?:codestral|devstral|ministral|pixtral|voxtral|mistral-(?:large|small|medium)-2[345])/,
    { thinking: 'never' },
    AI_SDK_MISTRAL,
  ),
  family(
    /^(?:magistral-\w+-latest|mistral-(?:small|medium)(?:$|-latest|-3|-26))/,
    { efforts: ['none', 'high'], reasoningBack: 'read' },
    AI_SDK_MISTRAL,
  ),
  family(/^mistral-large-4/, { efforts: TO_HIGH, reasoningBack: 'read' }, AI_SDK_MISTRAL),
  family(
    /^mistral-[5-9]-/,
    { efforts: ['low', 'high', 'max'], reasoningBack: 'read' },
    AI_SDK_MISTRAL,
  ),
  family(
    /^grok-(?:[4-9]|code|build|3-mini)/,
    { thinking: 'by_default', takesStop: false },
    'https://github.com/can1357/oh-my-pi/pull/7454',
  ),
  family(/^grok-4\.3/, { efforts: ['none', ...TO_XHIGH] }, AI_SDK_XAI),
  family(/^grok-(?:4\.[5-9]|[5-9])/, { thinking: 'always', efforts: TO_XHIGH }, AI_SDK_XAI),
  family(/^grok-4\.20(?!-multi)/, { efforts: [] }, AI_SDK_XAI),
  family(/^grok-.*non-reasoning/, { thinking: 'never', takesStop: true }, AI_SDK_XAI),
];
