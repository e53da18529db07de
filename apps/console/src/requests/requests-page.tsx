import { useState } from 'preact/hooks';
import { go, linkTo, queryText, type Query } from '../address.js';
import { useReading } from '../api/hooks.js';
import type { RequestRecord } from '../api/types.js';
import { count, dollarsFor, duration, inWords, moment } from '../format.js';
import { toneOfOutcome } from '../tones.js';
import { Checkbox, Field, Form } from '../ui/form.js';
import { Heading, Pill, Problem } from '../ui/parts.js';
import { Table } from '../ui/table.js';

const KINDS = ['failed', 'refused', 'served'];
const FILTERS = { key: 'Key', tenant: 'Tenant', user: 'User', route: 'Route' };
const REFRESH_MS = 3000;

export function RequestsPage({ query }: { query: Query }) {
  // Rows that move by themselves are hard to read and to click.
  const [follows, setFollows] = useState(false);
  const { data, problem, reload } = useReading<{ requests: RequestRecord[]; complete: boolean }>(
    `requests${queryText(query)}`,
    follows ? REFRESH_MS : undefined,
  );
  const dollars = dollarsFor(data?.requests.map(({ costUsd = 0 }) => costUsd) ?? []);

  return (
    <>
      <Heading title="Requests">The last 100 to end, on any replica.</Heading>
      <Form label="Find a request" class="filters" onSubmit={({ id }) => go('requests', id)}>
        <Field
          label="Request id"
          name="id"
          example="Seawall's x-request-id, or the caller's"
          required
        />
        <button class="primary">Find</button>
      </Form>
      <Form
        label="Filters"
        class="filters"
        onSubmit={(values) => {
          go('requests', undefined, values);
          reload();
        }}
      >
        {Object.entries(FILTERS).map(([name, label]) => (
          <Field
            key={`${name} ${query[name] ?? ''}`}
            label={label}
            name={name}
            value={query[name]}
          />
        ))}
        <fieldset key={query.kind}>
          <legend>Only</legend>
          {KINDS.map((kind) => (
            <Checkbox
              key={kind}
              label={kind}
              name="kind"
              value={kind}
              checked={query.kind?.includes(kind) ?? false}
            />
          ))}
        </fieldset>
        <button>Show</button>
        <button type="button" aria-pressed={follows} onClick={() => setFollows(!follows)}>
          Follow
        </button>
      </Form>
      <Problem>
        {problem ??
          (data?.complete === false &&
            "Redis does not answer, so these are only this replica's latest.")}
      </Problem>
      <Table
        label="Requests"
        rows={problem ? (data?.requests ?? []) : data?.requests}
        idOf={({ id }) => id}
        empty="No request to show."
        columns={[
          {
            title: 'Started',
            cell: ({ id, startedAt }) => <a href={linkTo('requests', id)}>{moment(startedAt)}</a>,
          },
          { title: 'Outcome', cell: (record) => <OutcomePill record={record} /> },
          {
            title: 'Caller',
            cell: ({ key, tenant, user }) => [key, tenant, user].filter(Boolean).join(' · '),
          },
          { title: 'Route', cell: ({ route }) => route },
          { title: 'Answered by', cell: ({ model }) => model },
          { title: 'Calls', isNumber: true, cell: ({ calls }) => count(calls.length) },
          { title: 'Time', isNumber: true, cell: ({ durationMs = 0 }) => duration(durationMs) },
          { title: 'Cost', isNumber: true, cell: ({ costUsd = 0 }) => dollars(costUsd) },
        ]}
      />
    </>
  );
}

export function OutcomePill({ record: { outcome, status } }: { record: RequestRecord }) {
  return (
    <Pill tone={toneOfOutcome(outcome)}>
      {status} {inWords(outcome)}
    </Pill>
  );
}
