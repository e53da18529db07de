import type { Traits } from '../traits.js';
import { family, TO_HIGH, TO_MAX, TO_XHIGH, type Family } from './family.js';

const OPENAI_SDK = 'https://www.npmjs.com/package/openai';
const OPENAI_PRICES = 'https://developers.openai.com/api/docs/pricing';
const AI_SDK_OPENAI = 'https://www.npmjs.com/package/@ai-sdk/openai';

const gpt = (variant = '') =>
  new RegExp(String.raw`^gpt-(?!35)(?<major>\d+)(?:\.(?<minor>\d+))?${variant}`);

const REASONING: Traits = {
  thinking: 'by_default',
  needsNewerCapName: true,
  takesSamplingWhileThinking: false,
};

const ALWAYS: Traits = { thinking: 'always', efforts: TO_MAX };

export const GPT: readonly Family[] = [
  {
    pattern: gpt(),
    versions: [
      { traits: { thinking: 'never' }, source: AI_SDK_OPENAI },
      { from: '5', traits: REASONING, source: AI_SDK_OPENAI },
      { from: '5.1', traits: { thinking: 'on_request' }, source: AI_SDK_OPENAI },
      {
        from: '5.5',
        traits: { thinking: 'by_default' },
        source: 'https://github.com/BerriAI/litellm/pull/34569',
      },
      {
        from: '5.6',
        traits: { toolsNeedResponses: true },
        source: 'https://github.com/BerriAI/litellm/pull/34569',
      },
    ],
  },
  {
    pattern: gpt('-chat'),
    versions: [{ from: '5', traits: { thinking: 'on_request' }, source: AI_SDK_OPENAI }],
  },
  {
    pattern: gpt('-astra'),
    versions: [{ from: '6.3', traits: { takesStop: false }, source: OPENAI_SDK }],
  },
  {
    pattern: gpt('-luna'),
    versions: [{ from: '6', traits: { takesStop: false }, source: OPENAI_SDK }],
  },
  {
    // The second is Azure's name for GPT-3.5.
    pattern: /^(?:chatgpt-|gpt-35)/,
    versions: [{ traits: { thinking: 'never' }, source: AI_SDK_OPENAI }],
  },
  {
    pattern: /^o\d/,
    versions: [{ traits: REASONING, source: AI_SDK_OPENAI }],
  },
  { pattern: /^(?:o3|o4-mini)/, versions: [{ traits: { takesStop: false }, source: OPENAI_SDK }] },
  {
    pattern: gpt(),
    versions: [
      { from: '5', traits: { efforts: ['minimal', ...TO_HIGH] }, source: AI_SDK_OPENAI },
      { from: '5.1', traits: { efforts: ['none', ...TO_HIGH] }, source: AI_SDK_OPENAI },
      { from: '5.2', traits: { efforts: ['none', ...TO_XHIGH] }, source: AI_SDK_OPENAI },
      { from: '5.6', traits: { efforts: ['none', ...TO_MAX] }, source: AI_SDK_OPENAI },
    ],
  },
  // Each of these has levels of its own, which its refusals teach.
  family(/^gpt-5.*-(?:pro|chat|codex)/, { efforts: undefined }, AI_SDK_OPENAI),
  { pattern: gpt('-sol'), versions: [{ from: '6.1', traits: ALWAYS, source: AI_SDK_OPENAI }] },
  { pattern: gpt('-astra'), versions: [{ from: '6', traits: ALWAYS, source: AI_SDK_OPENAI }] },
  family(/^o\d/, { efforts: TO_HIGH }, AI_SDK_OPENAI),
  {
    pattern: /^(?:gpt-\d|o\d)/,
    versions: [{ traits: { flexPriceFactor: 0.5 }, source: OPENAI_PRICES }],
  },
  {
    pattern: /^gpt-5\.5/,
    versions: [{ traits: { fastPriceFactor: 2.5 }, source: 'https://openai.com/api-fast-mode/' }],
  },
];
