import { useState } from 'preact/hooks';
import type { RouteState } from '#overview';
import { perSecond } from '../format.js';
import { Pill } from '../ui/parts.js';
import { healthOf } from './health.js';
import { amountOf } from './incidents.js';
import type { Live } from './live.js';
import { ModelCard } from './model-card.js';

const LAST_RESORTS = {
  static: 'the static answer',
  static_on_api_chat: 'the static answer on /api/chat, and a 503 on other APIs',
  error: 'a 503',
};

/** A route in one line, which opens to its models in the order that they are tried. */
export function RouteChain({
  route,
  live,
  startsOpen,
}: {
  route: RouteState;
  live: Live;
  startsOpen: boolean;
}) {
  const [isOpen, setOpen] = useState(startsOpen);
  const { isStale, overview } = live;
  const { outcomes, answeredBy } = route.perSecond;
  const members = route.groups.flat();
  const models = [...new Set(route.models)].flatMap(
    (id) => overview.models.find((model) => model.id === id) ?? [],
  );
  const [served, refused] = [amountOf(outcomes, ['static']), amountOf(outcomes, ['unavailable'])];
  const isLastResort = !isStale && served + refused > 0;

  return (
    <details
      class="card route"
      open={isOpen}
      aria-label={`Route ${route.name}`}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>
        <b>{route.name}</b>
        {models.map((model) => {
          const { tone, label, response } = healthOf(model);
          return (
            <Pill key={model.id} tone={isStale ? 'quiet' : tone}>
              {response === undefined || isStale ? model.id : `${model.id}: ${label}`}
            </Pill>
          );
        })}
        {!isStale && <span class="muted">{perSecond(amountOf(outcomes))}</span>}
      </summary>
      {isOpen && (
        <>
          <ol class="chain">
            {models.map((model) => (
              <li key={model.id}>
                <ModelCard
                  model={model}
                  member={members.find((member) => member.model === model.id)}
                  answering={amountOf(answeredBy, [model.id])}
                  live={live}
                />
              </li>
            ))}
          </ol>
          <p class="last-resort" data-tone={isLastResort ? 'bad' : undefined}>
            When no model is left: {LAST_RESORTS[route.lastResort]}.{' '}
            {isLastResort && served > 0 && (
              <b>The static answer is serving {perSecond(served)}. </b>
            )}
            {isLastResort && refused > 0 && <b>Failing {perSecond(refused)}.</b>}
          </p>
        </>
      )}
    </details>
  );
}
