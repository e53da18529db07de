import { bar, byId, el } from './dom.js';
import { count, dollars } from './format.js';

const SHOWN_ROWS = 8;

export function showUsage(rows, modelTone) {
  const dearestFirst = (a, b) => b.costUsd - a.costUsd || b.requests - a.requests;
  const newestFirst = (a, b) => b.name.localeCompare(a.name);
  byId('usage').replaceChildren(
    table('Day', totalsBy('day', rows).sort(newestFirst)),
    table('Model', totalsBy('model', rows).sort(dearestFirst), modelTone),
    table('Key', totalsBy('key', rows).sort(dearestFirst)),
  );
}

function totalsBy(field, rows) {
  const totals = new Map();
  for (const row of rows) {
    const name = row[field] || '(none)';
    const { requests = 0, costUsd = 0 } = totals.get(name) ?? {};
    totals.set(name, { name, requests: requests + row.requests, costUsd: costUsd + row.costUsd });
  }
  return [...totals.values()];
}

function table(title, totals, tone = () => 'series-0') {
  const dearest = totals.reduce((most, { costUsd }) => Math.max(most, costUsd), 0);
  const headings = [title, 'Calls', 'Cost'].map((text) => el('th', { scope: 'col' }, text));
  const lines = totals
    .slice(0, SHOWN_ROWS)
    .map(({ name, requests, costUsd }) =>
      el(
        'tr',
        { 'data-tone': tone(name) },
        el('td', {}, name, bar(dearest && costUsd / dearest)),
        el('td', {}, count(requests)),
        el('td', {}, dollars(costUsd)),
      ),
    );
  const more = totals.length - SHOWN_ROWS;
  return el(
    'div',
    { class: 'card' },
    el(
      'table',
      { 'aria-label': `Usage by ${title.toLowerCase()}` },
      el('thead', {}, el('tr', {}, headings)),
      el('tbody', {}, lines),
    ),
    totals.length === 0 && el('p', { class: 'muted' }, 'Nothing yet.'),
    more > 0 && el('p', { class: 'muted' }, `${more} more in /admin/usage.`),
  );
}
