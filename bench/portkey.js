import { join } from 'node:path';
import { ensurePackages } from '../scripts/tools.js';
import { freePort } from '../test/support/ports.js';
import { requestTo } from './requests.js';
import { start } from './support/processes.js';
import { STAY_WARM_FLAG } from './support/servers.js';

export const PORTKEY_VERSION = '1.15.2';

// With newer hono packages it answers 500 to every stream.
const PACKAGES = [
  `@portkey-ai/gateway@${PORTKEY_VERSION}`,
  'hono@4.9.7',
  '@hono/node-server@1.13.5',
  '@hono/node-ws@1.2.0',
];

export function installPortkey() {
  return ensurePackages(`portkey-${PORTKEY_VERSION}`, PACKAGES);
}

/** Portkey's name for a provider, and the base URL as Portkey spells it. */
function providerFor({ provider, name }, upstream) {
  const baseUrl = upstream.baseUrl(provider, name);
  const compatible = upstream.baseUrl('openai', name).replace(/\/v1$/, '');
  return {
    openai: ['openai', baseUrl],
    qwen: ['dashscope', baseUrl],
    deepseek: ['deepseek', compatible],
    azure: ['openai', baseUrl],
    gemini: ['google', baseUrl],
    bedrock: [
      'bedrock',
      baseUrl,
      { 'x-portkey-aws-auth-type': 'apiKey', 'x-portkey-aws-region': 'us-east-1' },
    ],
    anthropic: ['anthropic', `${baseUrl}/v1`],
    // It calls Ollama's OpenAI-compatible API, which spares it the translation that Seawall does.
    ollama: ['ollama', compatible],
  }[provider];
}

/** Portkey as it comes: no limits, no Redis and no log. */
export async function startPortkeyTarget({ node, core, upstream }) {
  const main = join(
    await installPortkey(),
    'node_modules/@portkey-ai/gateway/build/start-server.js',
  );
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const portkey = start('portkey', [node, STAY_WARM_FLAG, main, `--port=${port}`, '--headless'], {
    core,
  });
  await portkey.until(() => fetch(url));
  return {
    ...portkey,
    request(scenario) {
      const [provider, host, more] = providerFor(scenario, upstream);
      const headers = {
        authorization: 'Bearer bench',
        'x-portkey-provider': provider,
        'x-portkey-custom-host': host,
        ...more,
      };
      return requestTo(url, scenario, { headers, model: scenario.model });
    },
  };
}
