// The paths are those of https://www.npmjs.com/package/@google/genai
import { geminiDialect } from '#protocol';
import type { Destination, Headers, Vendor } from '../../vendor.js';
import { segmentOf, urlUnder } from '../keyed-account.js';
import { classifyGoogle } from './errors.js';

/** `path` ends in the model's name. */
export function generateUrl(
  origin: string,
  path: string,
  { endpoint, stream }: Omit<Destination, 'model'>,
): string {
  if (endpoint === 'count_tokens') return urlUnder(origin, `${path}:countTokens`);
  if (!stream) return urlUnder(origin, `${path}:generateContent`);
  const url = new URL(urlUnder(origin, `${path}:streamGenerateContent`));
  url.searchParams.set('alt', 'sse');
  return url.href;
}

export function keyHeaders(apiKey: string | undefined): Headers {
  return apiKey === undefined ? {} : { 'x-goog-api-key': apiKey };
}

export const gemini: Vendor = {
  needsApiKey: true,
  seller: 'google',
  storesStateFor: [geminiDialect.name],
  identify(name) {
    const id = name.replace(/^models\//, '');
    return { id, base: id };
  },
  checkBaseUrl: ({ pathname }) =>
    /\/v1(?:beta)?(?:\/\w+)?\/*$/.test(pathname)
      ? 'Seawall adds the version and the path itself. End it at the host.'
      : undefined,

  connect: ({ apiKey, baseUrl = 'https://generativelanguage.googleapis.com' }) => ({
    headers: keyHeaders(apiKey),
    url({ endpoint, model, stream }: Destination) {
      const path = `/v1beta/models/${segmentOf(model.name)}`;
      if (endpoint === 'embeddings') return urlUnder(baseUrl, `${path}:batchEmbedContents`);
      return generateUrl(baseUrl, path, { endpoint, stream });
    },
  }),
  dialectFor: () => geminiDialect,
  classify: classifyGoogle,
  quirks: { omitsModel: true },

  starter: {
    position: 4,
    variable: 'GEMINI_API_KEY',
    setting: 'apiKey',
    isNeverSimulated: true,
    modelId: 'gemini',
    model: { name: 'gemini-3.8-flash' },
  },
};
