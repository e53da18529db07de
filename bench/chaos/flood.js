// Load beyond what k6 can send. At 3,000 a second k6 takes most of a core and stalls in garbage
// collection, which on a small machine it would report as the gateway's latency.
import { setTimeout as sleep } from 'node:timers/promises';
import { Connections } from '../../dist/libs/providers/src/transport/connections.js';

const TICK_MS = 5;
/** With more, its idle connections take all of the balancer's, and k6 waits there while the replicas rest. */
const MOST_CONNECTIONS = 3000;

/** Sends requests like k6's at a fixed rate, whatever the replies, and gives a sample for each. */
export async function flood({ url, key }, { rate, seconds, users, tier }) {
  const { origin, pathname: path } = new URL(url);
  // undici's own pool looks at each busy connection for every request, and would fill a core.
  const pool = new Connections(origin, { headersTimeout: 30_000 });
  const startedAt = Date.now();
  let open = 0;

  async function send(number) {
    // Timed from when it was due, so that a late sender cannot hide a queue.
    const sentAt = startedAt + (number * 1000) / rate;
    const user = `flood-${number % users}`;
    const headers = { authorization: `Bearer ${key}`, 'x-user-id': user, 'x-user-tier': tier };
    const body = JSON.stringify({
      model: 'default',
      messages: [{ role: 'user', content: `Question ${number}` }],
    });
    const { status, said } = await new Promise((resolve) => {
      const reply = { status: 0, said: {} };
      pool.dispatch(
        { path, method: 'POST', headers, body },
        {
          onRequestStart: () => undefined,
          onResponseStart: (_, status, said) => Object.assign(reply, { status, said }),
          onResponseData: () => undefined,
          onResponseEnd: () => resolve(reply),
          onResponseError: () => resolve({ status: 0, said: {} }),
        },
      );
    });
    const [model, degraded] = [said['x-seawall-model'], said['x-seawall-degraded']];
    return {
      user,
      sentAt,
      ms: Date.now() - sentAt,
      status,
      model,
      degraded,
      retryAfter: said['retry-after'],
    };
  }

  const replies = [];
  while (replies.length < rate * seconds) {
    const due = Math.min(rate * seconds, ((Date.now() - startedAt) * rate) / 1000);
    while (replies.length < due && open < MOST_CONNECTIONS) {
      open++;
      replies.push(send(replies.length).finally(() => open--));
    }
    await sleep(TICK_MS);
  }
  const samples = await Promise.all(replies);
  await pool.destroy();
  return samples;
}
