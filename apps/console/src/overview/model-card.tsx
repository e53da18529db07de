import type { ChainMember, Fault, ModelState } from '#overview';
import { pathTo, send } from '../api/client.js';
import { useAction } from '../api/hooks.js';
import { count, percent, perSecond } from '../format.js';
import { Bar, Pill, Problem } from '../ui/parts.js';
import { healthOf } from './health.js';
import type { Live } from './live.js';

const FAULTS: Record<Fault, string> = {
  none: 'Up',
  flaky: 'Flaky',
  rate_limited: '429',
  silent: 'Hang',
  down: 'Down',
};
const UNKNOWN = {
  tone: 'quiet',
  label: 'Unknown',
  why: undefined,
  response: 'No current reading',
} as const;

interface Props {
  readonly model: ModelState;
  readonly member?: ChainMember;
  /** Its answers a second on this route. */
  readonly answering: number;
  readonly live: Live;
}

export function ModelCard({ model, member, answering, live }: Props) {
  const { id, provider, name, minute } = model;
  const { tone, label, why, response } = live.isStale ? UNKNOWN : healthOf(model);
  const { run, problem } = useAction();
  const act = (path: string, body?: object) => () =>
    run(() => send('POST', path, body).then(live.reload));
  // The rate is of the last seconds, and the model may have been taken out since.
  const isServing = answering > 0 && !live.isStale && tone !== 'bad';
  const calls = minute.answers + minute.failures;
  const fault = new Map(live.overview.simulator).get(provider);
  const role = [
    provider,
    name,
    member && member.share < 1 && `${percent(member.share)} of the load`,
    member?.only && `${member.only} questions only`,
  ];

  return (
    <article class={isServing ? 'model serving' : 'model'} data-tone={tone} aria-label={id}>
      <header>
        <h3>{id}</h3>
        <Pill tone={tone}>{label}</Pill>
      </header>
      <p class="muted">{role.filter(Boolean).join(' · ')}</p>
      <p class="meaning">
        {[isServing && `Answering ${perSecond(answering)}.`, response].filter(Boolean).join(' ') ||
          'Standing by'}
      </p>
      <p class="muted cause">{why}</p>
      <p class="muted">
        {calls > 0
          ? `${count(minute.failures)} of ${count(calls)} calls failed in the last minute`
          : 'No calls in the last minute'}
      </p>
      <Bar to={calls && minute.failures / calls} tone="bad" />
      <div class="row">
        <button type="button" onClick={act(`${pathTo('breakers', id)}/open`)}>
          Force open
        </button>
        <button type="button" onClick={act(`${pathTo('breakers', id)}/reset`)}>
          Reset
        </button>
      </div>
      <Problem>{problem}</Problem>
      {fault && (
        <div class="faults" role="group" aria-label={`Simulated ${provider}`}>
          <span>Simulated {provider}</span>
          <div>
            {Object.entries(FAULTS).map(([value, text]) => (
              <button
                key={value}
                type="button"
                value={value}
                aria-pressed={value === fault}
                onClick={act(pathTo('simulator/providers', provider), { fault: value })}
              >
                {text}
              </button>
            ))}
          </div>
        </div>
      )}
    </article>
  );
}
