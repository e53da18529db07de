import { go, linkTo, queryText, type Query } from '../address.js';
import { AdminError, ask, pathTo, send } from '../api/client.js';
import { useAction, useReading } from '../api/hooks.js';
import type { Listing, Tenant } from '../api/types.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { Field, Form, type Values } from '../ui/form.js';
import { Facts, Heading, Problem } from '../ui/parts.js';
import { Table } from '../ui/table.js';
import {
  Budgets,
  LimitFields,
  PAGE_SIZE,
  Pager,
  ratesOf,
  REFRESH_MS,
  Search,
  SOURCES,
} from './parts.js';
import { editedLimits, fieldsOfLimits } from './settings.js';
import { useSaving } from './use-saving.js';

export function TenantsPage({ query }: { query: Query }) {
  const { data, problem } = useReading<Listing & { tenants: Tenant[] }>(
    `tenants${queryText({ ...query, limit: PAGE_SIZE })}`,
    REFRESH_MS,
  );
  const adding = useAction();
  return (
    <>
      <Heading title="Tenants">A tenant's limits are shared by all of its keys and users.</Heading>
      <details class="card">
        <summary>New tenant</summary>
        <Form
          label="New tenant"
          class="fields"
          onSubmit={(values) => adding.run(() => add(values))}
        >
          <Field label="Name" name="name" required />
          <LimitFields values={{}} />
          <Problem>{adding.problem}</Problem>
          <div class="row">
            <button class="primary">Add the tenant</button>
          </div>
        </Form>
      </details>
      <Search page="tenants" query={query} />
      <Problem>{problem}</Problem>
      <Table
        label="Tenants"
        rows={data?.tenants}
        idOf={({ name }) => name}
        empty="No tenant to show."
        columns={[
          { title: 'Name', cell: ({ name }) => <a href={linkTo('tenants', name)}>{name}</a> },
          { title: 'Limits', cell: ({ limits }) => ratesOf(limits) },
          { title: 'Budget', cell: ({ budgets }) => <Budgets budgets={budgets} /> },
          { title: 'From', cell: ({ source }) => SOURCES[source] },
        ]}
      >
        <Pager page="tenants" query={query} listing={data} />
      </Table>
    </>
  );
}

/** The API would replace the limits of a tenant that has this name. */
async function add(values: Values): Promise<void> {
  const path = pathTo('tenants', values.name ?? '');
  const existing = await send('GET', path).catch((error: unknown) => {
    if (!(error instanceof AdminError && error.status === 404)) throw error;
  });
  if (existing) throw new Error('Another tenant has this name.');
  go('tenants', (await ask<Tenant>('PUT', path, editedLimits({}, {}, values))).name);
}

export function TenantPage({ name }: { name: string }) {
  const { data, problem, reload } = useReading<Tenant>(pathTo('tenants', name), REFRESH_MS);
  return (
    <>
      <Heading title={`Tenant ${name}`}>
        <a href={linkTo('usage', undefined, { tenant: name, groupBy: 'key,user' })}>Its usage</a> ·{' '}
        <a href={linkTo('requests', undefined, { tenant: name })}>Its requests</a>
      </Heading>
      <Problem>{problem}</Problem>
      {data && (
        <div class="card">
          <Facts
            facts={{
              Budget: <Budgets budgets={data.budgets} withReset />,
              Limits: ratesOf(data.limits),
              From: SOURCES[data.source],
            }}
          />
        </div>
      )}
      {data && <TenantLimits shown={data} reload={reload} />}
    </>
  );
}

function TenantLimits({
  shown: { name, limits, source },
  reload,
}: {
  shown: Tenant;
  reload: () => void;
}) {
  const path = pathTo('tenants', name);
  const { before, isSaved, problem, run, save } = useSaving(
    () => fieldsOfLimits(limits),
    (earlier, values) => send('PUT', path, editedLimits(limits, earlier, values)),
    reload,
  );
  const remove = () => run(() => send('DELETE', path).then(() => go('tenants')));
  return (
    <Form label="Limits" class="card fields" onSubmit={save}>
      <h2>Limits</h2>
      <LimitFields values={before} />
      <Problem>{problem}</Problem>
      <div class="row">
        <button class="primary">Save</button>
        {source === 'stored' && (
          <ConfirmButton
            label="Remove"
            question="Press again to remove these limits"
            onConfirm={remove}
          />
        )}
        <span role="status">
          {isSaved
            ? 'Saved on every replica.'
            : source === 'file' && "Saving overrides the config file's limits."}
        </span>
      </div>
    </Form>
  );
}
