// Mistakes with which every call to a provider would fail, and its traffic go to the fallback.
import type { ConfigFile, ProviderEntry } from './file-schema.js';
import type { Problem } from './problems.js';
import type { VendorRules, Vendors } from './vendor-rules.js';

const ENDPOINT =
  /\/(?:(?:chat\/)?completions|responses|embeddings|models|(?:v1\/)?messages|api\/(?:chat|generate|embed))\/*$/i;

export function* checkProviders(file: ConfigFile, vendors: Vendors): Iterable<Problem> {
  for (const [id, entry] of Object.entries(file.providers)) {
    if (lacksKey(entry, vendors)) {
      const message = `It is missing or empty. Add the key for ${entry.type}, or a baseUrl for a server that needs none.`;
      yield { path: ['providers', id, 'apiKey'], message };
    }
    if (!entry.baseUrl && vendors[entry.type]?.needsBaseUrl) {
      const message = `It is missing. A provider of type ${entry.type} needs the address of its resource.`;
      yield { path: ['providers', id, 'baseUrl'], message };
    }
    const message = entry.baseUrl && baseUrlProblem(new URL(entry.baseUrl), vendors[entry.type]);
    if (message) yield { path: ['providers', id, 'baseUrl'], message };
  }
}

export function pathIsAdded(ending: string): string {
  return `It ends in ${ending}, but Seawall adds each call's path itself. Remove that.`;
}

function lacksKey({ type, apiKeys, baseUrl, headers }: ProviderEntry, vendors: Vendors): boolean {
  if (apiKeys.length > 0 || !vendors[type]?.needsApiKey) return false;
  if (!baseUrl) return true;
  const { hostname } = new URL(baseUrl);
  return !headers && Object.values(vendors).some(({ keyedHosts }) => keyedHosts?.test(hostname));
}

function baseUrlProblem(url: URL, vendor: VendorRules | undefined): string | undefined {
  if (url.username || url.password) {
    return 'It holds a user name or password. Move them to an authorization entry under headers.';
  }
  const [endpoint] = ENDPOINT.exec(url.pathname) ?? [];
  return endpoint ? pathIsAdded(endpoint) : vendor?.checkBaseUrl?.(url);
}
