import { pathIsAdded } from '#config';
import { messagesDialect } from '#protocol';
import type { Vendor } from '../../vendor.js';
import { keyedAccount } from '../keyed-account.js';
import { classifyClaude } from './errors.js';

export const CLAUDE_TOKEN_CAP = 8192;
const API_VERSION = '2026-10-21';
const PATHS = { chat: '/v1/messages', count_tokens: '/v1/messages/count_tokens' };

export const anthropic: Vendor = {
  needsApiKey: true,
  keyedHosts: /(?:^|\.)anthropic\.com$/,
  checkBaseUrl({ pathname }) {
    const [version] = /\/v1\/*$/.exec(pathname) ?? [];
    return version && pathIsAdded(version);
  },
  seller: 'anthropic',
  defaultTokenCap: () => CLAUDE_TOKEN_CAP,
  storesStateFor: [messagesDialect.name],

  connect: ({ apiKey, baseUrl = 'https://api.anthropic.com' }) => ({
    ...keyedAccount({
      apiKey,
      baseUrl,
      paths: PATHS,
      headers: { 'anthropic-version': API_VERSION },
    }),
    async listModels() {
      const { Anthropic } = await import('@anthropic-ai/sdk');
      const client = new Anthropic({
        apiKey: apiKey ?? 'none',
        authToken: null,
        baseURL: baseUrl,
        maxRetries: 0,
      });
      return (await client.models.list({ limit: 1000 })).data.map(({ id }) => id);
    },
  }),
  dialectFor: () => messagesDialect,

  classify: classifyClaude,

  quotas: ['requests', 'tokens', 'input-tokens', 'output-tokens'].map((quota) => ({
    limit: `anthropic-ratelimit-${quota}-limit`,
    remaining: `anthropic-ratelimit-${quota}-remaining`,
    reset: `anthropic-ratelimit-${quota}-reset`,
  })),
  listHeaders: ['anthropic-beta'],

  starter: {
    position: 2,
    variable: 'ANTHROPIC_API_KEY',
    setting: 'apiKey',
    modelId: 'claude',
    model: { name: 'claude-sonnet-5-6' },
    clientModels: 'claude-*',
    clientSetUp: (url, key) => [
      `export ANTHROPIC_BASE_URL=${url} ANTHROPIC_API_KEY=${key}`,
      "claude -p 'Say hello'",
    ],
  },
};
