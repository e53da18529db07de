import { bedrockIdOf, isClaude, nameOfBedrockId } from '#catalog';
import { settingTypes } from '#config';
import { converseDialect, messagesDialect } from '#protocol';
import type { Account, Destination, Vendor } from '../../vendor.js';
import { CLAUDE_TOKEN_CAP } from '../anthropic/anthropic.vendor.js';
import { segmentOf, urlUnder } from '../keyed-account.js';
import { classifyBedrock } from './errors.js';
import { sign } from './signing.js';

interface Settings {
  readonly region: string;
  /** The inference profile for a model that is given by its maker's name. */
  readonly profile?: string;
}

/** https://www.npmjs.com/package/@aws-sdk/client-bedrock-runtime */
function actionOf({ endpoint, model, stream }: Destination): string | undefined {
  if (endpoint === 'embeddings') return 'invoke';
  if (endpoint !== 'chat') return undefined;
  if (isClaude(model.base)) return stream ? 'invoke-with-response-stream' : 'invoke';
  return stream ? 'converse-stream' : 'converse';
}

/** Claude in its own dialect, and every other model on Converse. */
export const bedrock: Vendor<Settings> = {
  settings: { region: settingTypes.region, profile: settingTypes.region.optional() },
  needsApiKey: false,
  seller: 'aws',
  defaultTokenCap: (base) => (isClaude(base) ? CLAUDE_TOKEN_CAP : undefined),
  identify(name, { profile = 'global' }) {
    const id = bedrockIdOf(name, profile);
    const base = nameOfBedrockId(id);
    return isClaude(base)
      ? { id, base, isRegional: !/(?:^|\/)global\./.test(id) }
      : { id, base, listedAs: id.split('/').at(-1) };
  },

  connect({ apiKey, baseUrl, settings: { region } }): Account {
    const origin = baseUrl ?? `https://bedrock-runtime.${region}.amazonaws.com`;
    const url = (destination: Destination) => {
      const action = actionOf(destination);
      return action && urlUnder(origin, `/model/${segmentOf(destination.model.name)}/${action}`);
    };
    if (apiKey !== undefined) return { url, headers: { authorization: `Bearer ${apiKey}` } };
    return { url, headers: {}, authorize: (call) => sign(call, region) };
  },
  dialectFor: ({ base }) => (isClaude(base) ? messagesDialect : converseDialect),
  classify: classifyBedrock,
  errorTypeHeader: 'x-amzn-errortype',

  quirks: {
    omitsModel: true,
    cloud: {
      version: 'bedrock-2023-05-31',
      isInvoked: true,
      // https://github.com/BerriAI/litellm/issues/19652
      betas:
        /^(?:claude-code|computer-use|compact|context-1m|context-management|effort|fine-grained-tool-streaming|interleaved-thinking|output-128k|token-efficient-tools|tool-examples|tool-search-tool)-\d/,
      // https://github.com/vercel/ai/issues/19988
      refusesSchemas: /^claude-[a-z]+-(?:4-[7-9]|[5-9])(?!\d)/,
    },
  },

  starter: {
    position: 5,
    variable: 'AWS_BEARER_TOKEN_BEDROCK',
    setting: 'apiKey',
    settings: { region: '${AWS_REGION:-us-east-1}' },
    isNeverSimulated: true,
    modelId: 'bedrock',
    model: { name: 'claude-sonnet-5-6' },
  },
};
