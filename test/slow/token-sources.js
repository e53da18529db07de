// Preloaded into a gateway. It swaps each cloud's default chain of credentials, which could call a
// metadata address, for a source at TOKEN_URL. Google's and Azure's own caches stay in front of that.
import { registerHooks } from 'node:module';

const FETCH_TOKEN = `const fetchToken = async (name) => {
  const response = await fetch(process.env.TOKEN_URL + '/' + name);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
};`;

const STAND_INS = {
  '@aws-sdk/credential-provider-node': () =>
    `export const defaultProvider = () => () => fetchToken('aws');`,
  'google-auth-library': (url) => `
    import library from '${url}';
    export class GoogleAuth extends library.GoogleAuth {
      constructor(options) {
        const endpoints = { oauth2TokenUrl: process.env.TOKEN_URL + '/google' };
        const authClient = new library.OAuth2Client({ endpoints, quotaProjectId: 'billed' });
        authClient.setCredentials({ refresh_token: 'refresh' });
        super({ ...options, authClient });
      }
    }`,
  '@azure/identity': (url) => `
    export { getBearerTokenProvider } from '${url}';
    export class DefaultAzureCredential {
      getToken = (scopes) => fetchToken('azure?scope=' + scopes);
    }`,
};

registerHooks({
  resolve(specifier, context, nextResolve) {
    if (/^@(aws-sdk|smithy|azure)\/|^google-auth/.test(specifier)) {
      console.error(`Loaded ${specifier}`);
    }
    const resolved = nextResolve(specifier, context);
    if (!Object.hasOwn(STAND_INS, specifier)) return resolved;
    const source = FETCH_TOKEN + STAND_INS[specifier](resolved.url);
    return { url: `data:text/javascript,${encodeURIComponent(source)}`, format: 'module' };
  },
});
