import { invalidRequest, type JsonObject } from '#core';
import { DAY_MS, DIMENSIONS, KEPT_DAYS, periodAt, type UsageQuery } from '#ratelimit';
import { parseQuery, someOf, wholeNumber } from './input.js';

const USUAL_DAYS = '31';
const FILTERS = ['model', 'key', 'tenant', 'user', 'tag'] as const;

export function parseUsageQuery(query: JsonObject): UsageQuery & { isCsv: boolean } {
  const {
    from,
    to,
    days,
    groupBy = 'day,model,key,tenant',
    format = 'json',
    ...only
  } = parseQuery(query, ['from', 'to', 'days', 'groupBy', 'format', ...FILTERS]);
  if (from !== undefined && days !== undefined) {
    throw invalidRequest('Give "from" or "days", not both.');
  }
  const last = to === undefined ? periodAt('day', Date.now()).name : dateOf('to', to);
  const daysBefore = wholeNumber('days', days ?? USUAL_DAYS, KEPT_DAYS) - 1;
  const first =
    from === undefined
      ? periodAt('day', Date.parse(last) - daysBefore * DAY_MS).name
      : dateOf('from', from);
  if (first > last) {
    throw invalidRequest(`"from" is ${first}, which is after the last day, ${last}.`);
  }
  const [chosen, another] = someOf('format', format, ['json', 'csv']);
  if (another) throw invalidRequest('"format" takes one of json and csv.');
  return {
    from: first,
    to: last,
    groupBy: someOf('groupBy', groupBy, DIMENSIONS),
    only,
    isCsv: chosen === 'csv',
  };
}

/** A month stands for its first day in `from`, and for its last in `to`. */
function dateOf(name: 'from' | 'to', typed: string): string {
  const text = typed.trim();
  try {
    if (/^\d{4}-\d\d-\d\d$/.test(text)) return Temporal.PlainDate.from(text).toString();
    if (/^\d{4}-\d\d$/.test(text)) {
      const month = Temporal.PlainYearMonth.from(text);
      return month.toPlainDate({ day: name === 'from' ? 1 : month.daysInMonth }).toString();
    }
  } catch {
    // A date that does not exist gets the same advice.
  }
  throw invalidRequest(
    `"${name}" takes a UTC date, such as 2027-01-31, or a month, such as 2027-01.`,
  );
}
