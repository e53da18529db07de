import { useEffect, useState } from 'preact/hooks';
import type { Live } from './live.js';

/** Ticks off three steps as they really happen, and not as they are asked for. */
export function Guide({ live: { overview, sendsSamples, setSendsSamples } }: { live: Live }) {
  const [stepsDone, setStepsDone] = useState(0);
  const [route] = overview.routes;
  const first = overview.models.find(({ id }) => id === route?.models[0]);
  const answering = route?.perSecond.answeredBy.map(([id]) => id) ?? [];
  const isNextDone = [
    sendsSamples,
    first?.breaker.state === 'open' && answering.some((id) => id !== first.id),
    first?.breaker.state === 'closed' && answering.includes(first.id),
  ][stepsDone];
  useEffect(() => {
    if (isNextDone) setStepsDone(stepsDone + 1);
  }, [isNextDone, stepsDone]);
  const stateOf = (step: number) =>
    step < stepsDone ? 'done' : step === stepsDone ? 'next' : undefined;

  return (
    <section class="guide" aria-label="Watch a failover">
      <div>
        <h2>Watch a failover</h2>
        <p class="muted">The providers are simulated, so nothing here costs money.</p>
      </div>
      <ol>
        <li class={stateOf(0)}>
          <button
            type="button"
            class={sendsSamples ? undefined : 'primary'}
            onClick={() => setSendsSamples(!sendsSamples)}
          >
            {sendsSamples ? 'Stop' : 'Start'} sample traffic
          </button>
        </li>
        <li class={stateOf(1)}>
          <span>
            Switch the first provider to <b>Down</b>. Its breaker opens and the next model takes
            over.
          </span>
        </li>
        <li class={stateOf(2)}>
          <span>
            Switch it back to <b>Up</b>. A probe passes and traffic returns.
          </span>
        </li>
      </ol>
    </section>
  );
}
