// Runs the failover loop against scripted providers and breakers, on a clock that never waits.
import { parseConfig } from '#config';
import { Exchange, GatewayError } from '#core';
import { chatCodec, prepareCall } from '#protocol';
import { VENDORS } from '#providers';
import { requestOf } from '../../protocol/test/kit.js';
import { Failover } from '../src/failover.js';

export class TestClock {
  private time = 0;
  private readonly timers = new Set();

  constructor(private readonly chance: number) {}

  now = () => this.time;
  random = () => this.chance;

  after(waitMs, callback) {
    const timer = {
      callback,
      dueAt: this.time + Math.max(0, waitMs),
      close: () => this.timers.delete(timer),
    };
    this.timers.add(timer);
    return timer;
  }

  get pendingTimers() {
    return this.timers.size;
  }

  /** Jumps from timer to timer until the promise settles. */
  async runUntil(promise) {
    let isSettled = false;
    const settled = promise.finally(() => (isSettled = true));
    settled.catch(() => undefined);
    for (;;) {
      await new Promise(setImmediate);
      if (isSettled) return settled;
      const [next] = [...this.timers].sort((a, b) => a.dueAt - b.dueAt);
      if (!next) throw new Error('The loop is waiting, and no timer is set.');
      this.timers.delete(next);
      this.time = next.dueAt;
      next.callback();
    }
  }
}

const frameOf = (...events) => ({ events, data: '' });

// A call's script is a list of [milliseconds since it began, what the provider does].
export const answers = (text) => (listener) =>
  listener.onAnswer({ model: 'm', parts: [{ type: 'text', text }], native: [], finish: 'stop' });
export const fails = (failure) => (listener) => listener.onFailure(failure);
export const says = (text) => (listener) => listener.onFrames([frameOf({ type: 'text', text })]);
export const pings = (listener) => listener.onLife();
export const beginsCall = (listener) =>
  listener.onFrames([frameOf({ type: 'tool_call', index: 0, id: 'c1', name: 'f' })]);
export const finishes = (listener) => {
  listener.onFrames([frameOf({ type: 'finish', reason: 'stop' })]);
  listener.onStreamEnd();
};

const DEFAULTS = { route: {}, models: {}, breakers: {}, hooks: [], jitter: 1, allowsRetries: true };

/** `scripts` has each model's calls, in the route's order. The last one is repeated. */
export async function run(scripts, options = {}) {
  const { route, models, breakers, hooks, jitter, allowsRetries, fields, abortAtMs } = {
    ...DEFAULTS,
    ...options,
  };
  const ids = Object.keys(scripts);
  const file = {
    providers: { p: { type: 'ollama' } },
    models: Object.fromEntries(ids.map((id) => [id, { provider: 'p', name: id, ...models[id] }])),
    routes: { m: { models: ids, ...route } },
  };
  const config = parseConfig(JSON.stringify(file), {}, VENDORS);
  const clock = new TestClock(jitter);
  const seen = { calls: [], verdicts: [], rests: [], cancelled: [], sent: '', unsettled: 0 };

  const providers = {
    prepare(request, additions, model) {
      const dialect = VENDORS.ollama.dialectFor();
      return prepareCall(request, additions, {
        model,
        dialect,
        quirks: {},
        refusedSettings: new Set(),
      });
    },
    noteRefusedSettings: () => undefined,
    send({ id }, _call, _options, listener) {
      const made = seen.calls.filter((call) => call.startsWith(`${id}@`)).length;
      const script = scripts[id][made] ?? scripts[id].at(-1);
      seen.calls.push(`${id}@${clock.now()}`);
      let left = script.length || 1;
      const timers = script.map(([atMs, act]) => clock.after(atMs, () => (left--, act(listener))));
      const cancel = () => {
        if (left > 0) seen.cancelled.push(`${id}@${clock.now()}`);
        for (const timer of timers) timer.close();
      };
      return { sent: true, cancel };
    },
  };

  function breakerOf(model) {
    const { open, isProbe = false, badShare } = breakers[model.id] ?? {};
    const blocked = open ? { model, reason: 'circuit_open', retryAfterMs: open } : undefined;
    const acquire = () => {
      let isSettled = false;
      seen.unsettled++;
      const settle = (verdict) => {
        if (isSettled) return;
        isSettled = true;
        seen.unsettled--;
        seen.verdicts.push(`${model.id}: ${verdict}`);
      };
      return { isProbe, settle, noteOutput: () => undefined };
    };
    return {
      state: open ? 'open' : 'closed',
      badShare,
      blockedReason: () => blocked,
      warningFor: () => undefined,
      acquire: () => blocked ?? acquire(),
      rest: (forMs) => seen.rests.push(`${model.id}: ${forMs}`),
      restAfterRateLimit: (_, forMs) => seen.rests.push(`${model.id}: ${forMs}`),
    };
  }

  const request = requestOf('chat', fields);
  const { candidates, totalMs } = config.routes.get('m');
  const exchange = new Exchange({
    id: 'id',
    config,
    caller: { id: 'caller', credentialId: 'caller' },
    route: config.routes.get('m'),
    request,
    bytes: request.body.source,
    bufferShare: { take: () => undefined, release: () => undefined },
    plan: candidates,
    startedAt: 0,
    totalMs,
  });
  const stream = request.stream
    ? {
        writer: {
          ...chatCodec.createWriter(request),
          write: (event) => event.text ?? event.name ?? '',
        },
        full: false,
        send: (text) => (seen.sent += text),
        holdBack: () => undefined,
      }
    : undefined;
  const left = new GatewayError('client_closed', 'The caller left.');
  if (abortAtMs !== undefined) clock.after(abortAtMs, () => exchange.abort(left));

  const failover = new Failover({
    providers,
    breakers: { of: breakerOf },
    quotas: {},
    retryBudget: { noteCall: () => undefined, allowRetry: async () => allowsRetries },
    notices: { send: () => undefined },
    log: { error: () => undefined },
    clock,
  });
  const result = await clock.runUntil(failover.answer(exchange, stream, hooks)).then(
    ({ model, answer, resumed }) => ({ by: model.id, text: answer.parts[0]?.text, resumed }),
    (error) => {
      if (!(error instanceof GatewayError)) throw error;
      return { error: error.code, retryAfterMs: error.details.retryAfterMs };
    },
  );
  const fallbacks = exchange.routing.fallbacks.map(({ model, reason }) => `${model.id}: ${reason}`);
  return { ...result, ...seen, fallbacks, endedAt: clock.now(), timersLeft: clock.pendingTimers };
}
