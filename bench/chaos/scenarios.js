import { setTimeout as sleep } from 'node:timers/promises';
import { AT_WORK, startAgents, USAGE } from './agents.js';
import { auditLimits } from './audit.js';
import {
  atLeast,
  atMost,
  latency,
  p99Rise,
  percentWith,
  served,
  servedOrRefused,
  withOutcome,
} from './checks.js';
import { MODELS, PRICE } from './stack.js';

/** So many users, on so high a tier, that none meets a limit of their own. */
const crowd = (rate, seconds, more) => ({
  rate,
  seconds,
  users: 10_000,
  tier: 'enterprise',
  ...more,
});
const steady = [crowd(50, 60)];
const inPhase = (samples, index) => samples.filter(({ phase }) => phase === index);
const primaryFails = (fault) => (stack) => stack.breakModel('gpt', { fault });

const fellBack = (samples) =>
  atLeast(
    'Answered by a fallback',
    samples.filter(({ model }) => model && model !== 'gpt').length,
    1,
  );

const cutIn = (inside) => (stack) =>
  stack.breakModel('gpt', { ...AT_WORK, fault: 'cut', inside, rate: 0.3 });

const FALLBACK_MS = 100;

/** The primary is broken from the start, and the fallback always takes the same time. */
const brokenPrimary = (title, fault, mostCalls) => ({
  title,
  timeouts: { firstToken: '2s', answer: '2s' },
  phases: [crowd(30, 20)],
  before(stack) {
    stack.breakModel('gpt', { fault });
    stack.breakModel('claude', { firstTokenDelayMs: FALLBACK_MS });
  },
  checks({ samples, openAt, primaryCalls }) {
    const open = samples.filter(({ at }) => at > openAt[0]);
    return [
      served(samples),
      atMost('Calls to the primary', primaryCalls, mostCalls),
      atMost(
        "p99 over the fallback's own time, once open",
        latency(open, 0.99) - FALLBACK_MS,
        50,
        ' ms',
      ),
    ];
  },
});

/**
 * - `phases` follow each other, and `global` is the gateway's global limit.
 * - A phase's `rate` comes from k6, and its `floodRate` from a cheaper sender on top.
 * - `warmUp` is a phase that runs first and is not judged.
 * - `before` sets the stack up, and `events` are `[second, label, action]`.
 * - `send` stands in for k6, and `audit` asks the stack what `checks` needs before it is stopped.
 * - `checks` judges the run, beside the run of `baseline` if one is named.
 */
export const SCENARIOS = {
  surge: {
    title: '30 a second from 1,000 free users, then 200 a second from 100',
    global: { requests: '50/s' },
    phases: [
      { rate: 30, seconds: 60, users: 1000, tier: 'free' },
      { rate: 200, seconds: 60, users: 100, tier: 'free' },
    ],
    checks({ samples }) {
      const limits = { user: { count: 5, seconds: 60 }, global: { count: 50, seconds: 1 } };
      const wrong = auditLimits(samples, limits);
      const refusals = withOutcome(samples, 'refused').length;
      return [
        served(inPhase(samples, 0), 'Served before the surge'),
        servedOrRefused(samples),
        atMost('Admitted past a limit', wrong.admitted, 0),
        atMost(`Refused with no limit spent, of ${refusals} refusals`, wrong.refused, 0),
        atMost('Refused with an untrue Retry-After', wrong.retryAfter, 0),
      ];
    },
  },

  direct: {
    title: 'The provider, called without Seawall',
    direct: true,
    phases: steady,
    checks: ({ samples }) => [served(samples)],
  },

  healthy: {
    title: 'Every provider is healthy',
    phases: steady,
    baseline: 'direct',
    checks: ({ samples }, direct) => [
      served(samples),
      p99Rise(samples, direct.samples, 'a direct', 1),
    ],
  },

  'primary-429': {
    title: 'The primary answers only 429',
    phases: steady,
    events: [[5, 'primary says 429', primaryFails('rate_limit')]],
    checks: ({ samples }) => [served(samples), fellBack(samples)],
  },

  'primary-down': {
    title: 'The primary is down',
    phases: steady,
    events: [[5, 'primary says 503', primaryFails('overloaded')]],
    baseline: 'healthy',
    checks: ({ samples }, healthy) => [
      served(samples),
      fellBack(samples),
      p99Rise(samples, healthy.samples, 'a healthy', 10),
    ],
  },

  dead: brokenPrimary('The primary answers 503 from the start', 'overloaded', 20),
  hung: brokenPrimary('The primary hangs from the start, under a 2 s timeout', 'silence', 80),

  'all-down': {
    title: 'Every model is down',
    phases: [crowd(100, 45)],
    events: Object.keys(MODELS).map((model) => [
      5,
      'every model says 503',
      (stack) => stack.breakModel(model, { fault: 'overloaded' }),
    ]),
    checks({ samples, openAt }) {
      const open = samples.filter(({ at }) => at > Math.max(...openAt));
      return [
        atLeast(
          'Answered, by a model or the static answer',
          percentWith(samples, 'served', 'static'),
          100,
          '%',
        ),
        atMost(
          `p99 once every breaker has opened, of ${open.length}`,
          latency(open, 0.99),
          20,
          ' ms',
        ),
      ];
    },
  },

  peak: {
    title: '300 a second while the primary dies, Redis restarts and the replicas are rolled',
    phases: [crowd(300, 90)],
    events: [
      [10, 'primary dies', primaryFails('reset')],
      [25, 'Redis is killed', (stack) => stack.killRedis()],
      [35, 'Redis is back, empty', (stack) => stack.restartRedis()],
      [45, undefined, (stack, note) => stack.rollReplicas(note)],
    ],
    checks: ({ samples }) => [served(samples), fellBack(samples)],
  },

  agents: {
    title:
      "20 agents' jobs a second while streams are cut, Redis restarts and the replicas are rolled",
    send: startAgents,
    global: { requests: '2000/s', spend: '1000000/day' },
    phases: [{ rate: 20, seconds: 60 }],
    before: (stack) => Object.keys(MODELS).forEach((model) => stack.breakModel(model, AT_WORK)),
    events: [
      [5, 'cuts in text', cutIn('text')],
      [15, 'Redis is killed', (stack) => stack.killRedis()],
      [22, 'Redis is back, empty', (stack) => stack.restartRedis()],
      [28, 'cuts in tool calls', cutIn('tool_call')],
      [35, undefined, (stack, note) => stack.rollReplicas(note)],
    ],
    async audit(stack) {
      // Each replica writes its usage once a second.
      await sleep(2000);
      return { bill: await stack.bill(), calls: stack.calls() };
    },
    checks({ samples, audit: { bill, calls } }) {
      const aCall = (USAGE.input * PRICE.input + USAGE.output * PRICE.output) / 1e6;
      const whole = calls.filter(({ wasCut }) => !wasCut).length;
      return [
        served(samples, 'Jobs finished'),
        atLeast('Streams cut', calls.length - whole, 1),
        atMost(
          `The bill's distance from that of the ${whole} whole calls, in calls`,
          Math.abs(bill / aCall - whole),
          0.5,
        ),
      ];
    },
  },

  overload: {
    title: 'Ten times the peak, against a global limit of 400 a second',
    global: { requests: '400/s', concurrency: 2000 },
    // A replica that has only just started takes several times the CPU for each request.
    warmUp: crowd(300, 30, { floodRate: 1200 }),
    phases: [crowd(300, 15), crowd(300, 20, { floodRate: 2700 }), crowd(300, 20)],
    checks({ samples, peakMemoryMb }) {
      const [before, during, after] = [0, 1, 2].map((phase) => inPhase(samples, phase));
      const recovered = after.filter(({ at }) => at > after[0].at + 1);
      const slowdown = 100 * (latency(recovered, 0.5) / latency(before, 0.5) - 1);
      return [
        servedOrRefused(samples),
        atMost('p99 of refusals', latency(withOutcome(during, 'refused'), 0.99), 250, ' ms'),
        atMost("A replica's peak memory", peakMemoryMb, 500, ' MB'),
        served(recovered, 'Served from a second after it'),
        atMost('Median time then, over that before it', slowdown, 10, '%'),
      ];
    },
  },
};
