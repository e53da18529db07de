import { readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { ensureTool } from '../../scripts/tools.js';
import { freePort } from '../../test/support/ports.js';
import { scratchFile, start } from '../support/processes.js';
import { flood } from './flood.js';

const SCRIPT = fileURLToPath(new URL('traffic.k6.js', import.meta.url));

/** `served` means by a real model. A refusal without a Retry-After is a failure. */
function outcomeOf({ status, degraded, retryAfter }) {
  if (status === 200) return degraded ?? 'served';
  return [429, 503].includes(status) && Number(retryAfter) > 0 ? 'refused' : 'failed';
}

/** Resolves as the first request leaves. `samples` then waits for the last reply. */
export async function startTraffic(plan) {
  const log = scratchFile('samples.jsonl');
  const k6 = start(
    'k6',
    [
      ...[
        await ensureTool('k6'),
        'run',
        '--quiet',
        '--no-usage-report',
        '--no-thresholds',
        '--no-summary',
      ],
      ...['--address', `127.0.0.1:${await freePort()}`],
      ...['--log-format', 'raw', '--console-output', log, SCRIPT],
    ],
    { env: { PLAN: JSON.stringify(plan), HOME: '/nonexistent' } },
  );
  const lines = () => readFileSync(log, 'utf8').trim().split('\n');
  await k6.until(() => statSync(log).size > 0);
  const { startedAt } = JSON.parse(lines()[0]);
  const floods = plan.phases.map(async (phase, index) => {
    if (!phase.floodRate) return [];
    const secondsBefore = plan.phases
      .slice(0, index)
      .reduce((sum, { seconds }) => sum + seconds, 0);
    await sleep(Math.max(0, startedAt + secondsBefore * 1000 - Date.now()));
    return (await flood(plan, { ...phase, rate: phase.floodRate })).map((one) => ({
      ...one,
      phase: index,
    }));
  });

  return {
    startedAt,
    /** In the order sent. `at` is in seconds from the start. */
    async samples() {
      await k6.succeeded();
      return lines()
        .slice(1)
        .map((line) => JSON.parse(line))
        .concat(...(await Promise.all(floods)))
        .map((one) => ({ ...one, at: (one.sentAt - startedAt) / 1000, outcome: outcomeOf(one) }))
        .sort((a, b) => a.at - b.at);
    },
  };
}
