import { useState } from 'preact/hooks';
import { linkTo } from '../address.js';
import { count, perSecond, plural } from '../format.js';
import { Facts, Pill } from '../ui/parts.js';
import { amountOf, incidentsOf, verdictOf, type Incident } from './incidents.js';
import type { Live } from './live.js';

const FIRST_SHOWN = 5;

/** The one look: a verdict, and a line for each thing that is wrong. */
export function Status({ live: { overview, isStale } }: { live: Live }) {
  const [showsAll, setShowsAll] = useState(false);
  const incidents = isStale ? [] : incidentsOf(overview);
  const { tone, text } = isStale
    ? ({ tone: 'quiet', text: 'No current reading' } as const)
    : verdictOf(overview, incidents);
  return (
    <section class="card status" data-tone={tone} aria-label="Status">
      <div class="heading">
        <h1 aria-live="polite">{text}</h1>
        {!isStale && (
          <p class="muted">
            {perSecond(amountOf(overview.traffic.outcomes))} on{' '}
            {plural(overview.routes.length, 'route')} and {plural(overview.models.length, 'model')}
          </p>
        )}
      </div>
      {(showsAll ? incidents : incidents.slice(0, FIRST_SHOWN)).map((incident) => (
        <IncidentRow key={incident.id} incident={incident} />
      ))}
      {incidents.length > FIRST_SHOWN && (
        <button type="button" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer' : `Show all ${count(incidents.length)}`}
        </button>
      )}
    </section>
  );
}

function IncidentRow({
  incident: { tone, subject, label, why, lastFailure, hit, response },
}: {
  incident: Incident;
}) {
  const cause = (
    <>
      {why}. {lastFailure?.error && <q>{lastFailure.error}</q>}{' '}
      {lastFailure && <a href={linkTo('requests', lastFailure.requestId)}>See a failed call</a>}
    </>
  );
  return (
    <article class="incident" aria-label={subject}>
      <header>
        <h2>{subject}</h2>
        <Pill tone={tone}>{label}</Pill>
      </header>
      <Facts facts={{ Why: cause, 'Who is hit': hit, 'What Seawall is doing': response }} />
    </article>
  );
}
