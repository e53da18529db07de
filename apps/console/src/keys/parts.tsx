// What the pages of keys and of tenants share.
import { useEffect, useRef } from 'preact/hooks';
import { go, linkTo, type Query } from '../address.js';
import type { Budget, Key, Limits, Listing } from '../api/types.js';
import { count, dollarsFor, moment } from '../format.js';
import { Checkbox, Field, Form, type Values } from '../ui/form.js';
import { Bar, Pill } from '../ui/parts.js';
import { fieldsOfLimits } from './settings.js';

export const PAGE_SIZE = '50';
export const REFRESH_MS = 5000;
export const SOURCES = { file: 'Config file', stored: 'Admin API' };

export function Budgets({
  budgets,
  withReset = false,
}: {
  budgets: readonly Budget[];
  withReset?: boolean;
}) {
  if (budgets.length === 0) return <span class="muted">No budget</span>;
  return (
    <span class="budgets">
      {budgets.map(({ period, usedUsd, limitUsd, resetsAt }, index) => {
        const dollars = dollarsFor([usedUsd, limitUsd]);
        const share = limitUsd > 0 ? usedUsd / limitUsd : 1;
        return (
          <span key={index}>
            {dollars(usedUsd)} of {dollars(limitUsd)} a {period}
            {withReset && `, until ${moment(resetsAt)}`}
            <Bar to={share} tone={share >= 0.95 ? 'bad' : share >= 0.8 ? 'warn' : 'good'} />
          </span>
        );
      })}
    </span>
  );
}

export function StatusPill({ status }: Pick<Key, 'status'>) {
  return <Pill tone={status === 'active' ? 'good' : 'quiet'}>{status}</Pill>;
}

export function ratesOf(limits?: Limits): string {
  const { requests, tokens, concurrency } = fieldsOfLimits(limits);
  const rates = [
    requests && `${requests} requests`,
    tokens && `${tokens} tokens`,
    concurrency && `${concurrency} at once`,
  ];
  return rates.filter(Boolean).join(' · ');
}

export function LimitFields({ values }: { values: Values }) {
  return (
    <>
      <Field label="Budget in USD" name="spend" value={values.spend} example="20/day, 300/month" />
      <Field label="Requests" name="requests" value={values.requests} example="50/min burst 100" />
      <Field label="Tokens" name="tokens" value={values.tokens} example="800k/min" />
      <Field label="Requests at once" name="concurrency" value={values.concurrency} example="20" />
    </>
  );
}

export function KeyFields({ values }: { values: Values }) {
  return (
    <>
      <Field label="Tenant" name="tenant" value={values.tenant} />
      <Field label="Tier" name="tier" value={values.tier} />
      <Field label="Routes" name="routes" value={values.routes} example="All" />
      <Field label="Expires" name="expiresAt" value={values.expiresAt} example="YYYY-MM-DD" />
      <LimitFields values={values} />
      <Checkbox
        label="Trusted to name end users"
        name="trusted"
        checked={Boolean(values.trusted)}
      />
    </>
  );
}

/** A key's value, ready to copy. */
export function NewValue({ name, value }: { name: string; value: string }) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [value]);
  return (
    <div class="card" data-tone="good">
      <label>
        The value of {name}. Copy it now: it cannot be shown again.
        <input ref={input} class="secret" value={value} readOnly />
      </label>
    </div>
  );
}

export function Search({ page, query }: { page: string; query: Query }) {
  return (
    <Form label={`Find ${page}`} class="filters" onSubmit={(values) => go(page, undefined, values)}>
      <Field label="Name contains" name="search" type="search" value={query.search} />
      <button>Find</button>
    </Form>
  );
}

export function Pager({ page, query, listing }: { page: string; query: Query; listing?: Listing }) {
  if (!listing?.total) return null;
  return (
    <p class="row muted">
      {count(listing.total)} in all
      {query.after && (
        <a class="button" href={linkTo(page, undefined, { search: query.search })}>
          First page
        </a>
      )}
      {listing.next && (
        <a class="button" href={linkTo(page, undefined, { ...query, after: listing.next })}>
          Next page
        </a>
      )}
    </p>
  );
}
