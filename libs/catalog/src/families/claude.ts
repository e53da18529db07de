import { family, TO_HIGH, TO_MAX, type Family } from './family.js';

const AI_SDK_ANTHROPIC = 'https://www.npmjs.com/package/@ai-sdk/anthropic';
const CLAUDE_DOCS = 'https://platform.claude.com/docs/en/models';

/** Clouds put a prefix ahead of the name, and before version 4 the line came after the version. */
const claude = (line: string) =>
  new RegExp(String.raw`claude-${line}(?<major>\d{1,2})(?:[-.](?<minor>\d{1,2}))?(?!\d)`);

export const CLAUDE: readonly Family[] = [
  {
    pattern: /claude/,
    versions: [{ traits: { takesCacheMarks: true }, source: AI_SDK_ANTHROPIC }],
  },
  {
    pattern: claude('(?:[a-z]+-)?'),
    versions: [
      {
        traits: {
          thinking: 'on_request',
          takesSampling: true,
          takesPrefill: true,
          takesThinkingBudget: true,
          takesAdaptiveThinking: false,
        },
        source: AI_SDK_ANTHROPIC,
      },
      {
        from: '4.6',
        traits: { takesPrefill: false, takesAdaptiveThinking: true },
        source: 'https://github.com/QwenLM/qwen-code/issues/8039',
      },
      {
        from: '4.7',
        traits: { takesSampling: false, takesThinkingBudget: false },
        source: 'https://github.com/NousResearch/hermes-agent/issues/11137',
      },
      { from: '5', traits: { thinking: 'by_default' }, source: `${CLAUDE_DOCS}/opus-5/overview` },
      { from: '5.1', traits: { bindsThinking: true }, source: `${CLAUDE_DOCS}/opus-5-5/overview` },
    ],
  },
  {
    pattern: claude('(?:opus|sonnet)-'),
    versions: [
      {
        from: '5.5',
        traits: { thinking: 'always', takesForcedTool: false },
        source: AI_SDK_ANTHROPIC,
      },
    ],
  },
  {
    pattern: claude('fable-'),
    versions: [
      { from: '5', traits: { thinking: 'always' }, source: AI_SDK_ANTHROPIC },
      { from: '5.1', traits: { takesForcedTool: false }, source: AI_SDK_ANTHROPIC },
    ],
  },
  {
    pattern: claude('(?:[a-z]+-)?'),
    versions: [
      { traits: { outputEfforts: [], takesLaterSystem: false }, source: AI_SDK_ANTHROPIC },
      { from: '4.6', traits: { outputEfforts: [...TO_HIGH, 'max'] }, source: AI_SDK_ANTHROPIC },
      { from: '4.7', traits: { outputEfforts: TO_MAX }, source: AI_SDK_ANTHROPIC },
      { from: '4.8', traits: { takesLaterSystem: true }, source: AI_SDK_ANTHROPIC },
    ],
  },
  family(/claude-opus-4[-.]5/, { outputEfforts: TO_HIGH }, AI_SDK_ANTHROPIC),
  {
    pattern: claude('(?:opus|haiku)-'),
    versions: [
      { from: '5', traits: { mostEffortWithoutThinking: 'high' }, source: AI_SDK_ANTHROPIC },
    ],
  },
  family(
    /claude-sonnet-5[-.]5(?!\d)/,
    { takesThinkingBetweenTools: true, mostEffortWithoutThinking: 'high' },
    AI_SDK_ANTHROPIC,
  ),
  {
    pattern: /claude-opus-4[-.]6/,
    versions: [
      {
        traits: { fastPriceFactor: 6 },
        source: 'https://platform.claude.com/docs/en/build-with-claude/fast-mode',
      },
    ],
  },
];
