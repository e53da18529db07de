import { useState } from 'preact/hooks';
import { linkTo } from '../address.js';
import { ask, pathTo, send } from '../api/client.js';
import { useAction, useReading } from '../api/hooks.js';
import type { Key } from '../api/types.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { Field, Form, type Values } from '../ui/form.js';
import { Facts, Heading, Problem } from '../ui/parts.js';
import { Budgets, KeyFields, NewValue, ratesOf, REFRESH_MS, SOURCES, StatusPill } from './parts.js';
import { fieldsOfKey, patchOfKey } from './settings.js';
import { useSaving } from './use-saving.js';

interface Props {
  readonly shown: Key;
  readonly reload: () => void;
}

export function KeyPage({ name }: { name: string }) {
  const { data, problem, reload } = useReading<Key>(pathTo('keys', name), REFRESH_MS);
  const isChangeable = data?.source === 'stored' && data.status !== 'revoked';
  return (
    <>
      <Heading title={`Key ${name}`}>
        <a href={linkTo('usage', undefined, { key: name, groupBy: 'day,model' })}>Its usage</a> ·{' '}
        <a href={linkTo('requests', undefined, { key: name })}>Its requests</a>
      </Heading>
      <Problem>{problem}</Problem>
      {data && <Summary shown={data} reload={reload} />}
      {isChangeable && <Settings shown={data} reload={reload} />}
      {isChangeable && <Rotation name={name} />}
    </>
  );
}

function Summary({ shown, reload }: Props) {
  const { name, status, source, tenant } = shown;
  const { run, problem } = useAction();
  const facts = {
    Status: <StatusPill status={status} />,
    Budget: <Budgets budgets={shown.budgets} withReset />,
    Limits: ratesOf(shown.limits),
    Tenant: tenant,
    Tier: shown.tier,
    Routes: shown.routes?.join(', ') ?? 'All',
    Expires: shown.expiresAt,
    From: SOURCES[source],
  };
  // A revocation holds on this replica even when it fails for the fleet, and can then be sent again.
  const revoke = () => run(() => send('DELETE', pathTo('keys', name)).finally(reload));
  return (
    <div class="card stack">
      <Facts facts={facts} />
      {source === 'file' && <p class="muted">It is changed and rotated in the config file.</p>}
      <Problem>{problem}</Problem>
      <div class="row">
        <ConfirmButton
          label={status === 'revoked' ? 'Revoke again' : 'Revoke'}
          question="Press again to revoke it for good"
          onConfirm={revoke}
        />
      </div>
    </div>
  );
}

function Settings({ shown, reload }: Props) {
  const { before, isSaved, problem, save } = useSaving(
    () => fieldsOfKey(shown),
    (earlier, values) => send('PATCH', pathTo('keys', shown.name), patchOfKey(earlier, values)),
    reload,
  );
  return (
    <Form label="Settings" class="card fields" onSubmit={save}>
      <h2>Settings</h2>
      <KeyFields values={before} />
      <Problem>{problem}</Problem>
      <div class="row">
        <button class="primary">Save</button>
        <span role="status">{isSaved && 'Saved on every replica.'}</span>
      </div>
    </Form>
  );
}

function Rotation({ name }: { name: string }) {
  const [value, setValue] = useState<string>();
  const { run, problem } = useAction();
  const rotate = ({ grace }: Values) =>
    run(async () =>
      setValue(
        (await ask<{ key: string }>('POST', `${pathTo('keys', name)}/rotate`, { grace })).key,
      ),
    );
  return (
    <>
      <Form label="Rotation" class="card fields" onSubmit={rotate}>
        <h2>Rotation</h2>
        <Field
          label="The old value lasts for"
          name="grace"
          value="1h"
          example="0s after a leak"
          required
        />
        <Problem>{problem}</Problem>
        <div class="row">
          <button>Rotate</button>
        </div>
      </Form>
      {value && <NewValue name={name} value={value} />}
    </>
  );
}
