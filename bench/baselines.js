import { fileURLToPath } from 'node:url';
import { freePort } from '../test/support/ports.js';
import { APIS, requestTo } from './requests.js';
import { start } from './support/processes.js';
import { IMAGE_FLAG, STAY_WARM_FLAG } from './support/servers.js';

const FLOOR = fileURLToPath(new URL('floor.js', import.meta.url));

/** The scenario's request as sent to the provider that speaks the caller's API. */
function untranslated(origin, scenario) {
  const api = APIS[scenario.api].native ? scenario.api : 'chat';
  return requestTo(`${origin}/${scenario.name}/${APIS[api].native}`, scenario, { api });
}

/** No gateway at all. Added latency is measured from this. */
export const directTarget = ({ upstream }) => ({
  request: (scenario) => untranslated(upstream.url, scenario),
});

export async function startFloorTarget({ node, core, upstream }) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const floor = start('floor', [node, IMAGE_FLAG, STAY_WARM_FLAG, FLOOR, port, upstream.url], {
    core,
  });
  await floor.until(() => fetch(url, { method: 'POST', body: '{}' }));
  return { ...floor, request: (scenario) => untranslated(url, scenario) };
}
