// Sends chat requests at a fixed rate, whatever the replies, and logs one JSON line for each.
// PLAN is { url, key, phases: [{ rate, seconds, users, tier }] }.
/* global __ENV */
import execution from 'k6/execution';
import http from 'k6/http';

const plan = JSON.parse(__ENV.PLAN);
const secondsBefore = (index) =>
  plan.phases.slice(0, index).reduce((sum, phase) => sum + phase.seconds, 0);

export const options = {
  discardResponseBodies: true,
  systemTags: [],
  scenarios: Object.fromEntries(
    plan.phases.map(({ rate, seconds }, index) => [
      index,
      {
        executor: 'constant-arrival-rate',
        rate,
        startTime: `${secondsBefore(index)}s`,
        duration: `${seconds}s`,
        // Answers take 1.4 s on average, and each holds a virtual user. Making more in
        // mid-run would cost k6 so much CPU that it fell behind.
        preAllocatedVUs: Math.ceil(rate * 2.5) + 50,
      },
    ]),
  ),
};

export function setup() {
  console.log(JSON.stringify({ startedAt: Date.now() }));
}

export default function () {
  const phase = Number(execution.scenario.name);
  const { users, tier } = plan.phases[phase];
  const number = execution.scenario.iterationInTest;
  const user = `user-${number % users}`;
  // The simulator draws its latency from the prompt, so request N takes as long in every run.
  const body = { model: 'default', messages: [{ role: 'user', content: `Question ${number}` }] };
  const headers = {
    authorization: `Bearer ${plan.key}`,
    'content-type': 'application/json',
    'x-user-id': user,
    'x-user-tier': tier,
  };

  const sentAt = Date.now();
  const reply = http.post(plan.url, JSON.stringify(body), { headers, timeout: '30s' });
  const { headers: said, timings } = reply;
  const sample = {
    phase,
    user,
    sentAt,
    ms: timings.blocked + timings.duration,
    status: reply.error ? 0 : reply.status,
    model: said['X-Seawall-Model'],
    degraded: said['X-Seawall-Degraded'],
    retryAfter: said['Retry-After'],
  };
  console.log(JSON.stringify(sample));
}
