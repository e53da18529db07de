import { setTimeout as sleep } from 'node:timers/promises';
import { startStack } from './stack.js';
import { startTraffic } from './traffic.js';

/** On, and never reached. */
const AMPLE = { requests: '2000/s', concurrency: 5000 };

/** Plays a scenario on a new stack, with every time in it multiplied by `scale`. */
export async function runScenario(scenario, scale) {
  const {
    global = AMPLE,
    timeouts,
    before,
    direct,
    warmUp,
    events = [],
    send = startTraffic,
  } = scenario;
  const scaled = (phase) => ({ ...phase, seconds: Math.ceil(phase.seconds * scale) });
  const phases = scenario.phases.map(scaled);
  const stack = await startStack({ global, timeouts });
  before?.(stack);
  const url = direct ? stack.directUrl : stack.url;
  if (warmUp) {
    await (await startTraffic({ url, key: stack.key, phases: [scaled(warmUp)] })).samples();
  }
  const traffic = await send({ url, key: stack.key, phases });
  const secondOf = (time) => (time - traffic.startedAt) / 1000;

  const notes = new Map();
  const note = (label) => notes.set(label, secondOf(Date.now()));
  const playEvents = async () => {
    for (const [second, label, action] of events) {
      await sleep(Math.max(0, second * scale - secondOf(Date.now())) * 1000);
      if (label) note(label);
      await action(stack, note);
    }
  };
  const [samples] = await Promise.all([traffic.samples(), playEvents()]);

  const openAt = stack.openAt().map(secondOf);
  const primaryCalls = stack.primaryCalls();
  const peakMemoryMb = stack.peakMemoryMb();
  const audit = await scenario.audit?.(stack);
  await stack.stop();
  const planned = phases.reduce(
    (sum, { rate, floodRate = 0, seconds }) => sum + (rate + floodRate) * seconds,
    0,
  );
  const duration = phases.reduce((sum, { seconds }) => sum + seconds, 0);
  return { samples, planned, duration, notes, openAt, primaryCalls, peakMemoryMb, audit };
}
