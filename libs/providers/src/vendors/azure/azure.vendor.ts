// https://learn.microsoft.com/azure/foundry/openai/api-version-lifecycle
import { settingTypes } from '#config';
import type { Account, Destination, Vendor } from '../../vendor.js';
import { Credentials } from '../credentials.js';
import { keyedAccount, segmentOf } from '../keyed-account.js';
import { openai, PATHS } from '../openai/openai.vendor.js';

const SCOPE = 'https://ai.azure.com/.default';
const VERSIONED = /(?:\/openai(?:\/v1)?)?\/*$/;

const tokensByScope = new Map<string, Credentials<string>>();

function tokensFor(scope: string): Credentials<string> {
  return new Credentials(async () => {
    const { DefaultAzureCredential, getBearerTokenProvider } = await import('@azure/identity');
    return getBearerTokenProvider(new DefaultAzureCredential(), scope);
  });
}

/** Its v1 API does not find such a deployment: https://github.com/vercel/ai/pull/7985 */
function transcriptionUrl(versioned: URL, { model }: Destination): string {
  const path = `deployments/${segmentOf(model.name)}${PATHS.transcription}`;
  return new URL(`${path}?api-version=2025-03-01-preview`, versioned).href;
}

/** A model's `name` is its deployment's, and `base` says what that runs. */
export const azure: Vendor<{ scope?: string }> = {
  settings: { scope: settingTypes.word.optional() },
  needsApiKey: false,
  needsBaseUrl: true,
  checkBaseUrl: ({ pathname }) =>
    pathname.includes('/deployments/')
      ? "It names a deployment. End it at the host, and give the deployment as the model's name."
      : undefined,
  seller: 'azure',
  apis: openai.apis,
  storesStateFor: openai.storesStateFor,
  quotas: openai.quotas,
  dialectFor: (model, request, refused) => openai.dialectFor(model, request, refused),
  classify: (error) => openai.classify(error),

  connect({ apiKey, baseUrl = '', headers: configured, settings: { scope = SCOPE } }) {
    const url = new URL(baseUrl);
    url.pathname = url.pathname.replace(VERSIONED, '/openai/v1');
    const headers = apiKey === undefined ? undefined : { 'api-key': apiKey };
    const versioned = keyedAccount({ apiKey: undefined, baseUrl: url.href, paths: PATHS, headers });
    const account: Account = {
      ...versioned,
      url: (to) =>
        to.endpoint === 'transcription' ? transcriptionUrl(url, to) : versioned.url(to),
    };
    if (
      headers ??
      Object.keys(configured).some((name) => /^(?:api-key|authorization)$/i.test(name))
    ) {
      return account;
    }
    const tokens = tokensByScope.getOrInsertComputed(scope, tokensFor);
    return {
      ...account,
      authorize: async () => ({ authorization: `Bearer ${await tokens.get()}` }),
    };
  },
};
