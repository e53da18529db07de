import { useState } from 'preact/hooks';
import { linkTo, queryText, type Query } from '../address.js';
import { ask } from '../api/client.js';
import { useAction, useReading } from '../api/hooks.js';
import type { Key, Listing } from '../api/types.js';
import { Field, Form, type Values } from '../ui/form.js';
import { Heading, Problem } from '../ui/parts.js';
import { Table } from '../ui/table.js';
import {
  Budgets,
  KeyFields,
  NewValue,
  PAGE_SIZE,
  Pager,
  ratesOf,
  REFRESH_MS,
  Search,
  SOURCES,
  StatusPill,
} from './parts.js';
import { patchOfKey } from './settings.js';

export function KeysPage({ query }: { query: Query }) {
  const { data, problem, reload } = useReading<Listing & { keys: Key[] }>(
    `keys${queryText({ ...query, limit: PAGE_SIZE })}`,
    REFRESH_MS,
  );
  const [made, setMade] = useState<{ name: string; key: string }>();
  const making = useAction();
  const make = (values: Values) =>
    making.run(async () => {
      setMade(await ask('POST', 'keys', { name: values.name, ...patchOfKey({}, values) }));
      reload();
    });

  return (
    <>
      <Heading title="Keys">Who may call, and what each has used of its budget.</Heading>
      <details class="card">
        <summary>New key</summary>
        <Form key={made?.key} label="New key" class="fields" onSubmit={make}>
          <Field label="Name" name="name" required />
          <KeyFields values={{}} />
          <Problem>{making.problem}</Problem>
          <div class="row">
            <button class="primary">Make the key</button>
          </div>
        </Form>
      </details>
      {made && <NewValue name={made.name} value={made.key} />}
      <Search page="keys" query={query} />
      <Problem>{problem}</Problem>
      <Table
        label="Keys"
        rows={data?.keys}
        idOf={({ name, source }) => `${source} ${name}`}
        empty="No key to show."
        columns={[
          { title: 'Name', cell: ({ name }) => <a href={linkTo('keys', name)}>{name}</a> },
          { title: 'Status', cell: ({ status }) => <StatusPill status={status} /> },
          { title: 'Tenant', cell: ({ tenant }) => tenant },
          {
            title: 'Limits',
            cell: ({ tier, limits }) =>
              [tier && `tier ${tier}`, ratesOf(limits)].filter(Boolean).join(' · '),
          },
          { title: 'Budget', cell: ({ budgets }) => <Budgets budgets={budgets} /> },
          { title: 'From', cell: ({ source }) => SOURCES[source] },
        ]}
      >
        <Pager page="keys" query={query} listing={data} />
      </Table>
    </>
  );
}
