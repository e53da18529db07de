import type { ReplicaState } from '#overview';
import { linkTo } from '../address.js';
import { useReading } from '../api/hooks.js';
import type { AuditEntry } from '../api/types.js';
import { count, duration, listOf, moment, perSecond, plural } from '../format.js';
import { incidentsOf, SILENT_MS } from '../overview/incidents.js';
import type { Live } from '../overview/live.js';
import { Heading, Pill, Problem } from '../ui/parts.js';
import { Table } from '../ui/table.js';

const AUDIT_REFRESH_MS = 5000;

/** On every page, so that an outage is seen from any of them. */
export function FleetPill({ live: { overview, isStale } }: { live: Live }) {
  if (isStale) return <Pill tone="quiet">No reading</Pill>;
  const problems = incidentsOf(overview).length;
  const link = {
    up: `Redis up · ${plural(overview.replicaCount, 'replica')}`,
    full: 'Redis full',
    down: 'Redis down',
    none: 'No Redis · one replica',
  }[overview.redis];
  return (
    <a class="fleet" href={linkTo(problems > 0 ? '' : 'fleet')}>
      <Pill tone={problems > 0 ? 'bad' : 'good'}>
        {problems > 0 ? `${plural(problems, 'problem')} · ${link}` : link}
      </Pill>
    </a>
  );
}

export function FleetPage({ live: { overview, isStale } }: { live: Live }) {
  const { replicas, replicaCount, redis } = overview;
  const unheard = replicaCount - replicas.filter(({ silentMs }) => silentMs <= SILENT_MS).length;
  return (
    <>
      <Heading title="Fleet">Each replica reports through Redis once a second.</Heading>
      <Table
        label="Replicas"
        rows={replicas.toSorted((a, b) => a.startedAt - b.startedAt)}
        idOf={({ id }) => id}
        empty=""
        columns={[
          {
            title: 'Replica',
            cell: ({ name, isThisOne }) => (isThisOne ? `${name} (this one)` : name),
          },
          {
            title: 'State',
            cell: (replica) =>
              isStale ? <Pill tone="quiet">Unknown</Pill> : <ReplicaPill replica={replica} />,
          },
          { title: 'Started', cell: ({ startedAt }) => moment(startedAt) },
          {
            title: 'Requests',
            isNumber: true,
            cell: (replica) =>
              isStale || replica.silentMs > SILENT_MS ? '–' : perSecond(replica.perSecond),
          },
          { title: 'Running', isNumber: true, cell: ({ running }) => count(running) },
          { title: 'Memory', isNumber: true, cell: ({ memoryMb }) => `${count(memoryMb)} MB` },
        ]}
      >
        {unheard > 0 && (
          <p class="muted">
            Not shown: {plural(unheard, 'replica')}{' '}
            {redis === 'up'
              ? 'with a heartbeat but no report, as one of an earlier release has'
              : 'out of reach without Redis'}
            .
          </p>
        )}
      </Table>
      <Audit />
    </>
  );
}

function ReplicaPill({
  replica: { silentMs, isDraining, ignoresConfigSince },
}: {
  replica: ReplicaState;
}) {
  if (silentMs > SILENT_MS) return <Pill tone="bad">Silent for {duration(silentMs)}</Pill>;
  if (isDraining) return <Pill tone="warn">Draining</Pill>;
  return ignoresConfigSince ? (
    <Pill tone="warn">Config ignored</Pill>
  ) : (
    <Pill tone="good">Serving</Pill>
  );
}

function Audit() {
  const { data, problem } = useReading<{ entries: AuditEntry[]; complete: boolean }>(
    'audit',
    AUDIT_REFRESH_MS,
  );
  return (
    <section class="stack">
      <Heading level={2} title="Audit trail">
        The last 100 changes.
      </Heading>
      <Problem>
        {problem ??
          (data?.complete === false && "Redis does not answer, so these are only this replica's.")}
      </Problem>
      <Table
        label="Audit trail"
        rows={data?.entries}
        idOf={({ id }) => id}
        empty="Nothing has been changed."
        columns={[
          { title: 'When', cell: ({ at }) => <time>{moment(at)}</time> },
          { title: 'Action', cell: ({ action }) => action },
          { title: 'Name', cell: ({ name }) => name },
          {
            title: 'Changes',
            cell: ({ changes }) => changes && describe(changes),
          },
          { title: 'From', cell: ({ from, replica }) => from ?? `The file on ${replica}` },
        ]}
      />
    </section>
  );
}

function describe(changes: object): string {
  const textOf = (value: unknown): string => {
    if (Array.isArray(value)) return listOf(value.map(textOf), 8);
    if (value === null) return 'removed';
    return typeof value === 'object'
      ? `(${describe(value)})`
      : (value as string | number | boolean).toString();
  };
  const given = Object.entries(changes).filter(([, value]) => textOf(value) !== '');
  return given.map(([name, value]) => `${name}: ${textOf(value)}`).join('; ');
}
