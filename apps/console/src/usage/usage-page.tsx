import { useState } from 'preact/hooks';
import { go, linkTo, queryText, type Query } from '../address.js';
import { send } from '../api/client.js';
import { useAction, useReading } from '../api/hooks.js';
import {
  DIMENSIONS,
  type Dimension,
  type Figures,
  type Usage,
  type UsageRow,
} from '../api/types.js';
import { count, dollarsFor } from '../format.js';
import { Checkbox, Field, Form } from '../ui/form.js';
import { Heading, Problem } from '../ui/parts.js';
import { Table, type Column } from '../ui/table.js';
import { dateOf, DAY_MS, UsageChart } from './usage-chart.js';

const ROWS_AT_ONCE = 200;
const COUNTS = {
  requests: 'Calls',
  inputTokens: 'Input',
  cachedTokens: 'Of that cached',
  outputTokens: 'Output',
};

const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

function periods() {
  const day = Math.floor(Date.now() / DAY_MS);
  const to = dateOf(day);
  const firstOf = (date: string) => `${date.slice(0, 7)}-01`;
  const monthEnd = dateOf(Date.parse(firstOf(to)) / DAY_MS - 1);
  return {
    Today: { from: to, to },
    'Last 7 days': { from: dateOf(day - 6), to },
    'This month': { from: firstOf(to), to },
    'Last month': { from: firstOf(monthEnd), to: monthEnd },
  };
}

export function UsagePage({ query: given }: { query: Query }) {
  const query: Query = { ...periods()['Last 7 days'], groupBy: 'model,key', ...given };
  const groups = DIMENSIONS.filter((dimension) => query.groupBy?.split(',').includes(dimension));
  const charted = groups.find((dimension) => dimension !== 'day') ?? 'model';
  const { data, problem, reload } = useReading<Usage>(`usage${queryText(query)}`);
  const daily = useReading<Usage>(`usage${queryText({ ...query, groupBy: `day,${charted}` })}`);
  const download = useAction();
  const filters = DIMENSIONS.filter((dimension) => query[dimension] !== undefined);

  return (
    <>
      <Heading title="Usage">
        The whole fleet's calls to providers, failed ones too, by UTC day.
      </Heading>
      <nav class="row" aria-label="Periods">
        {Object.entries(periods()).map(([label, { from, to }]) => (
          <a
            key={label}
            class="button"
            href={linkTo('usage', undefined, { ...given, from, to })}
            aria-current={from === query.from && to === query.to}
          >
            {label}
          </a>
        ))}
        {filters.map((dimension) => (
          <a
            key={dimension}
            class="button"
            href={linkTo('usage', undefined, { ...query, [dimension]: undefined })}
          >
            Only the {dimension} {query[dimension]} ✕
          </a>
        ))}
      </nav>
      <Form
        label="Report"
        class="filters"
        onSubmit={({ groupBy = 'day', ...dates }) => {
          go('usage', undefined, { ...query, ...dates, groupBy });
          reload();
          daily.reload();
        }}
      >
        <Field
          key={`from ${query.from ?? ''}`}
          label="From"
          name="from"
          type="date"
          value={query.from}
          required
        />
        <Field
          key={`to ${query.to ?? ''}`}
          label="To"
          name="to"
          type="date"
          value={query.to}
          required
        />
        <fieldset key={query.groupBy}>
          <legend>Group by</legend>
          {DIMENSIONS.map((dimension) => (
            <Checkbox
              key={dimension}
              label={dimension}
              name="groupBy"
              value={dimension}
              checked={groups.includes(dimension)}
            />
          ))}
        </fieldset>
        <button class="primary">Show</button>
        <button type="button" onClick={() => download.run(() => saveCsv(query))}>
          Download CSV
        </button>
      </Form>
      <Problem>
        {problem ??
          download.problem ??
          (data?.complete === false &&
            'Redis does not answer, so this is only what this replica has yet to write to it.')}
      </Problem>
      {daily.data && <UsageChart usage={daily.data} dimension={charted} />}
      {data && <UsageTable key={queryText(query)} usage={data} groups={groups} query={query} />}
    </>
  );
}

function UsageTable({
  usage: { rows, total },
  groups,
  query,
}: {
  usage: Usage;
  groups: readonly Dimension[];
  query: Query;
}) {
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const sorted = rows.toSorted(
    (a, b) =>
      (b.day ?? '').localeCompare(a.day ?? '') || b.costUsd - a.costUsd || b.requests - a.requests,
  );
  const dollars = dollarsFor(rows.map(({ costUsd }) => costUsd));
  const named = groups.map((dimension, index): Column<UsageRow> => ({
    title: capitalized(dimension),
    total: index === 0 ? 'Total' : undefined,
    cell: ({ [dimension]: name }) => {
      if (!name) return '(none)';
      const only = dimension === 'day' ? { from: name, to: name } : { [dimension]: name };
      return <a href={linkTo('usage', undefined, { ...query, ...only })}>{name}</a>;
    },
  }));
  const figure = (
    title: string,
    field: keyof Figures,
    format: (amount: number) => string,
  ): Column<UsageRow> => ({
    title,
    isNumber: true,
    cell: (row) => format(row[field]),
    total: format(total[field]),
  });
  const counts = Object.entries(COUNTS).map(([field, title]) =>
    figure(title, field as keyof Figures, count),
  );
  return (
    <Table
      label="Usage"
      rows={sorted.slice(0, shown)}
      idOf={(row) => JSON.stringify(groups.map((dimension) => row[dimension]))}
      empty="No usage on these days."
      columns={[...named, ...counts, figure('Cost', 'costUsd', dollars)]}
    >
      {groups.includes('tag') && (
        <p class="muted">A call counts under each of its tags, and once in the total.</p>
      )}
      {rows.length > ROWS_AT_ONCE && (
        <p class="row muted">
          {count(Math.min(shown, rows.length))} of {count(rows.length)} rows
          <button
            type="button"
            aria-disabled={shown >= rows.length}
            onClick={() => setShown(shown * 5)}
          >
            Show more
          </button>
        </p>
      )}
    </Table>
  );
}

/** A plain link could not carry the admin key. */
async function saveCsv(query: Query): Promise<void> {
  const response = await send('GET', `usage${queryText({ ...query, format: 'csv' })}`);
  const link = document.createElement('a');
  link.href = URL.createObjectURL(await response.blob());
  link.download =
    /filename="(.*)"/.exec(response.headers.get('content-disposition') ?? '')?.[1] ?? '';
  link.click();
  URL.revokeObjectURL(link.href);
}
