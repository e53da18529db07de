// Hosts and paths: https://www.npmjs.com/package/@anthropic-ai/vertex-sdk and https://www.npmjs.com/package/@google/genai
import { isClaude, nameOfVertexId, vertexIdOf } from '#catalog';
import { settingTypes } from '#config';
import { geminiDialect, messagesDialect } from '#protocol';
import type { Destination, Vendor } from '../../vendor.js';
import { CLAUDE_TOKEN_CAP } from '../anthropic/anthropic.vendor.js';
import { classifyClaude } from '../anthropic/errors.js';
import { Credentials } from '../credentials.js';
import { classifyGoogle } from '../gemini/errors.js';
import { generateUrl, keyHeaders } from '../gemini/gemini.vendor.js';
import { segmentOf, urlUnder } from '../keyed-account.js';

interface Settings {
  readonly project: string;
  readonly location?: string;
}

const credentials = new Credentials(async () => {
  const { GoogleAuth } = await import('google-auth-library');
  const auth = new GoogleAuth({ scopes: 'https://www.googleapis.com/auth/cloud-platform' });
  // Beside the token, they may name the project whose quota is used.
  return async () => Object.fromEntries(await auth.getRequestHeaders());
});

function originOf(location: string): string {
  if (location === 'global') return 'https://aiplatform.googleapis.com';
  if (location === 'us' || location === 'eu') {
    return `https://aiplatform.${location}.rep.googleapis.com`;
  }
  return `https://${location}-aiplatform.googleapis.com`;
}

function urlOf(
  origin: string,
  place: string,
  { endpoint, model, stream }: Destination,
): string | undefined {
  const name = segmentOf(model.name);
  if (isClaude(model.base)) {
    const models = `/v1/${place}/publishers/anthropic/models`;
    if (endpoint === 'count_tokens') return urlUnder(origin, `${models}/count-tokens:rawPredict`);
    return urlUnder(origin, `${models}/${name}:${stream ? 'streamRawPredict' : 'rawPredict'}`);
  }
  const path = `/v1beta1/${place}/publishers/google/models/${name}`;
  if (endpoint !== 'embeddings') return generateUrl(origin, path, { endpoint, stream });
  return urlUnder(origin, `${path}:${model.name.includes('gemini') ? 'embedContent' : 'predict'}`);
}

/** Claude in its own dialect, and Google's models in Gemini's. */
export const vertex: Vendor<Settings> = {
  settings: { project: settingTypes.word, location: settingTypes.region.optional() },
  needsApiKey: false,
  seller: 'google',
  storesStateFor: [geminiDialect.name],
  defaultTokenCap: (base) => (isClaude(base) ? CLAUDE_TOKEN_CAP : undefined),
  identify(name, { location = 'global' }) {
    const id = vertexIdOf(name);
    return { id, base: nameOfVertexId(id), isRegional: isClaude(id) && location !== 'global' };
  },

  connect({ apiKey, baseUrl, settings: { project, location = 'global' } }) {
    const place = `projects/${segmentOf(project)}/locations/${location}`;
    return {
      url: (destination) => urlOf(baseUrl ?? originOf(location), place, destination),
      headers: keyHeaders(apiKey),
      authorize: apiKey === undefined ? () => credentials.get() : undefined,
    };
  },
  dialectFor: ({ base }) => (isClaude(base) ? messagesDialect : geminiDialect),
  // Claude's errors come in Google's shape or in Anthropic's, whose types are in lower case.
  classify(error) {
    const kind = /^[a-z_]+$/.test(error.type) ? undefined : classifyGoogle(error);
    return kind === undefined || kind === 'bad_request' ? classifyClaude(error) : kind;
  },

  quirks: {
    omitsModel: true,
    predictsEmbeddings: true,
    cloud: {
      version: 'vertex-2023-10-16',
      betas:
        /^(?:claude-code|computer-use|compact|context-1m|context-management|fine-grained-tool-streaming|interleaved-thinking|tool-search-tool|web-search)-\d/,
    },
  },
};
