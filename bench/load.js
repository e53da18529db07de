import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { ensureTool } from '../scripts/tools.js';
import { scratchFile, start } from './support/processes.js';

const SCRIPT = fileURLToPath(new URL('load.lua', import.meta.url));
const TIMEOUT_SECONDS = 30;

/** Each tier has users of its own, or one scenario would leave its mark on the next one's buckets. */
export const userOf = (tier, number) => `${tier}-${number}`;

/** Keeps the scenario's connections busy with `request`. Throws if any reply is not as expected. */
export async function runLoad({ url, headers, body, ending = '' }, scenario, seconds) {
  const { connections, users, status, marker, tier, userHeader = 'x-user-id' } = scenario;
  const bodyFile = scratchFile('body.json', body);
  const wrk = start('wrk', [
    await ensureTool('wrk'),
    ...['--threads', 1, '--connections', connections, '--script', SCRIPT],
    ...['--duration', Math.ceil(seconds) + TIMEOUT_SECONDS, '--timeout', TIMEOUT_SECONDS],
    ...Object.entries(headers).flatMap((pair) => ['--header', pair.join(': ')]),
    ...[
      url,
      '--',
      bodyFile,
      users,
      seconds,
      connections,
      status,
      marker,
      userOf(tier, ''),
      userHeader,
      ending,
    ],
  ]);
  await wrk.until(() => wrk.output().includes('drained'), seconds);
  await wrk.stop('SIGINT');
  rmSync(bodyFile);

  const [, json, example] = /^({"requests".*)\n([^]*)/m.exec(wrk.output());
  const { failures, ...result } = JSON.parse(json);
  if (failures > 0) {
    throw new Error(`${failures} of ${result.requests} requests to ${url} failed. ${example}`);
  }
  return result;
}

/** Sends the request once as this user, and gives the reply with its text. */
export async function sendOnce({ url, headers, body }, user = 'someone') {
  const response = await fetch(url, {
    method: 'POST',
    headers: { ...headers, 'x-user-id': user },
    body,
  });
  return { status: response.status, headers: response.headers, text: await response.text() };
}
