import { once } from 'node:events';
import { Agent, request as send } from 'node:http';
import { waitFor } from '../../test/support/wait.js';
import { startSeawallTarget } from '../seawall.js';

const agent = new Agent({ keepAlive: true });

export function startFor(scenarios, rig, nodeFlags) {
  for (const scenario of scenarios) rig.upstream.prepare(scenario);
  return startSeawallTarget(scenarios, rig, nodeFlags);
}

/** The reply, unread, once the first of its body has come. Throws on another status. */
export async function call({ url, headers, body }, user, status = 200) {
  const options = { method: 'POST', agent, headers: { ...headers, 'x-user-id': `user-${user}` } };
  const [response] = await once(send(url, options).end(body), 'response');
  await once(response, 'readable');
  if (response.statusCode === status) return response;
  throw new Error(`${url} answered ${response.statusCode}: ${response.read()}`);
}

/** Runs `job` with 0, 1, 2 and so on, `width` at a time, for as long as `more` says. */
export async function inParallel(width, more, job) {
  let next = 0;
  const worker = async () => {
    while (more(next)) await job(next++);
  };
  await Promise.all(Array.from({ length: width }, worker));
}

export const allStreamsClosed = (upstream) =>
  waitFor(() => upstream.openStreams() === 0, { what: "the provider's streams to be closed" });
