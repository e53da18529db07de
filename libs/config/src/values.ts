// The config's scalars as people type them. Every scalar arrives as text, since `${VAR}` does too.
import { z } from 'zod';
import type { Rate, RedisAddress, SpendCap } from './config.js';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
/** Node fires a timer of 25 days or more at once. */
const LONGEST_TIMER_MS = 24 * DAY;

function unitTable(units: [number, string][]): ReadonlyMap<string, number> {
  return new Map(units.flatMap(([size, names]) => names.split(' ').map((name) => [name, size])));
}

const TIME_UNITS = unitTable([
  [1, 'ms msec millisecond milliseconds'],
  [SECOND, 's sec secs second seconds'],
  [MINUTE, 'm min mins minute minutes'],
  [HOUR, 'h hr hrs hour hours'],
  [DAY, 'd day days'],
]);

const SIZE_UNITS = unitTable([
  [1, 'b byte bytes'],
  [2 ** 10, 'kb kib ki'],
  [2 ** 20, 'mb mib mi'],
  [2 ** 30, 'gb gib gi'],
]);

const COUNT_UNITS = unitTable([
  [1e3, 'k'],
  [1e6, 'm'],
  [1e9, 'b'],
]);

const LONGEST_SCALAR = 100;

/** A scalar that `parse` reads, in lower case and trimmed. `expected` ends the sentence "Write …". */
function scalar<T>(expected: string, parse: (text: string) => T | undefined, types = ['string']) {
  return z
    .string({ error: (issue) => `${shapeProblem(issue.input)} Write ${expected}.` })
    .meta({ type: types, description: `Write ${expected}.` })
    .transform((typed, context) => {
      const short = typed.length <= LONGEST_SCALAR;
      const value = short ? parse(typed.normalize('NFKC').trim().toLowerCase()) : undefined;
      if (value === undefined) {
        const shown = short ? JSON.stringify(typed) : 'this';
        context.addIssue({ code: 'custom', message: `Cannot use ${shown}. Write ${expected}.` });
      }
      return value as T;
    });
}

function shapeProblem(input: unknown): string {
  return input === undefined ? 'It is missing.' : 'It takes a single value.';
}

function within(value: number | undefined, min: number, max: number): number | undefined {
  return value !== undefined && value >= min && value <= max ? value : undefined;
}

function parseWhole(text: string): number | undefined {
  if (!/^(\d+|\d{1,3}([,_ ]\d{3})+)$/.test(text)) return undefined;
  return within(Number(text.replace(/\D/g, '')), 0, Number.MAX_SAFE_INTEGER);
}

function parseDecimal(text: string): number | undefined {
  return /^(\d+(\.\d*)?|\.\d+)(e-?\d{1,2})?$/.test(text) ? Number(text) : undefined;
}

/** Sums pieces such as `1m 30s`. */
function parseQuantity(text: string, units: ReadonlyMap<string, number>): number | undefined {
  if (text === '0') return 0;
  let total = 0;
  const rest = text.replace(/(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)\s*/gy, (_, amount, unit: string) => {
    total += Number(amount) * (units.get(unit) ?? NaN);
    return '';
  });
  return text !== '' && rest === '' && Number.isFinite(total) ? Math.round(total) : undefined;
}

function splitPer(text: string): [amount: string, period: string] {
  const [amount = '', period = '', surplus] = text.split(/\/|\sper\s/);
  return [amount.trim(), surplus === undefined ? period.trim() : ''];
}

/** A count that may be shortened, as in 800k or 1.5M. */
function parseCount(text: string): number | undefined {
  const [, digits = '', unit = ''] = /^(\d+(?:\.\d{1,3})?)\s*([kmb])$/.exec(text) ?? [];
  const scale = COUNT_UNITS.get(unit);
  return scale ? parseWhole(String(Math.round(Number(digits) * scale))) : parseWhole(text);
}

function parseRate(text: string): Rate | undefined {
  const [amount, period] = splitPer(text);
  const count = parseCount(amount);
  const periodMs = TIME_UNITS.get(period) ?? parseQuantity(period, TIME_UNITS);
  if (!count || !periodMs || periodMs > 366 * DAY) return undefined;
  return { count, periodMs, burst: count };
}

function parseSpend(text: string): SpendCap | undefined {
  const [amount, unit] = splitPer(text);
  const dollars = amount.replace(/^\$|usd$/, '').trim();
  const usd = within(parseDecimal(dollars) ?? parseCount(dollars), 0, 9e6);
  const period = /^(d|day)$/.test(unit) ? 'day' : /^(mo|month)$/.test(unit) ? 'month' : undefined;
  return usd === undefined || !period ? undefined : { usd, period };
}

function parseAddress(text: string): RedisAddress | undefined {
  const [, host, digits] = /^\[?([\w.:-]+?)\]?:(\d+)$/.exec(text) ?? [];
  const port = within(Number(digits), 1, 65535);
  return host && port ? { host, port } : undefined;
}

/** A time without its zone is refused, since replicas and people would read it differently. */
function parseMoment(text: string): number | undefined {
  try {
    return Temporal.Instant.from(/^[\d-]+$/.test(text) ? `${text}T00Z` : text).epochMilliseconds;
  } catch {
    return undefined;
  }
}

/** As a browser sends it: in lower case, with no path and no default port. */
function parseOrigin(text: string): string | undefined {
  if (text === '*') return text;
  const url = text.includes('*') ? null : URL.parse(text);
  const origin = url?.host ? `${url.protocol}//${url.host}` : undefined;
  return url?.href.replace(/\/$/, '') === origin ? origin : undefined;
}

function durationWithin(minMs: number, maxMs: number, range: string) {
  return scalar(`a duration with its unit, such as 250ms, 5s or 10m (${range})`, (text) =>
    within(parseQuantity(text, TIME_UNITS), minMs, maxMs),
  );
}

export const duration = durationWithin(1, LONGEST_TIMER_MS, 'above 0, at most 24d');
export const delay = durationWithin(0, LONGEST_TIMER_MS, 'at most 24d');
export const longDelay = durationWithin(0, 366 * DAY, 'at most 366d');
export const lifetime = durationWithin(1, 3660 * DAY, 'above 0');

export const size = scalar('a size with its unit, such as 512kb or 32mb (at most 256mb)', (text) =>
  within(parseQuantity(text, SIZE_UNITS), 1, 2 ** 28),
);

export const totalSize = scalar('a size with its unit, such as 256mb or 2gb', (text) =>
  within(parseQuantity(text, SIZE_UNITS), 1, 2 ** 40),
);

export function percent(min: number) {
  return scalar(`a percentage from ${min}% to 100%, with its % sign`, (text) => {
    const value = within(parseDecimal(/^(\S+?)\s*%$/.exec(text)?.[1] ?? ''), min, 100);
    return value === undefined ? undefined : value / 100;
  });
}

export function whole(min: number, max = 1e12) {
  const range = max === 1e12 ? `of at least ${min}` : `from ${min} to ${max}`;
  const parse = (text: string) => within(parseWhole(text), min, max);
  return scalar(`a whole number ${range}`, parse, ['integer', 'string']);
}

export function decimal(min: number, max: number) {
  const parse = (text: string) => within(parseDecimal(text.replace(/^\$/, '')), min, max);
  return scalar(`a number from ${min} to ${max}, with a point for decimals`, parse, [
    'number',
    'string',
  ]);
}

export const flag = scalar(
  'true or false',
  (text) =>
    /^(true|yes|on)$/.test(text) ? true : /^(false|no|off)$/.test(text) ? false : undefined,
  ['boolean', 'string'],
);

export function oneOf<const Word extends string>(...words: Word[]) {
  const parse = (text: string) => words.find((word) => word === text);
  return scalar(`one of: ${words.join(', ')}`, parse).meta({ examples: words });
}

export const rate = scalar('a rate such as 5/min, 50/s, 800k/min or 1M/day', parseRate);
export const burst = scalar(
  'a count of at least 1, such as 200 or 50k',
  (text) => within(parseCount(text), 1, 1e12),
  ['integer', 'string'],
);
export const spendCap = scalar('US dollars a day or a month, such as 20/day', parseSpend);
export const moment = scalar(
  'a UTC date, such as 2027-03-01, or a time with its zone, such as 2027-03-01T09:00:00Z',
  parseMoment,
);
export const origin = scalar(
  "a whole origin with no path, such as https://app.example.com, or '*' for any",
  parseOrigin,
);
export const address = scalar('host:port, such as redis-0:6379', parseAddress);

export const breakerWindow = scalar(
  'a count of calls from 1 to 1000, such as 20, or a duration from 1s to 1h, such as 60s',
  (text) => {
    const windowCalls = within(parseWhole(text), 1, 1000) ?? 0;
    const windowMs = within(parseQuantity(text, TIME_UNITS), SECOND, HOUR) ?? 0;
    return windowCalls || windowMs ? { windowCalls, windowMs } : undefined;
  },
  ['integer', 'string'],
);

// The values below may be secret, so their messages never quote them.

const EMPTY = 'It is empty. Give it a value, or leave it out.';

export const text = z
  .string({
    error: (issue) =>
      issue.input === undefined
        ? 'It is missing. Add it.'
        : issue.input === null
          ? EMPTY
          : 'It takes text. Put quotes around text that starts with { or [, or holds a colon.',
  })
  .meta({ type: ['string', 'number'] })
  .refine((value) => value.trim() !== '', EMPTY);

export const word = text.trim();

export function url(...schemes: string[]) {
  const starts = schemes.map((scheme) => `${scheme}://`).join(' or ');
  return word
    .refine(
      (value) => schemes.includes(URL.parse(value)?.protocol.slice(0, -1) ?? ''),
      `It is not a URL. Write one that starts with ${starts}.`,
    )
    .overwrite((value) => value.replace(/^\w+:/, (scheme) => scheme.toLowerCase()));
}

export function parseDurationMs(typed: string): number | undefined {
  return typed.length > LONGEST_SCALAR
    ? undefined
    : parseQuantity(typed.trim().toLowerCase(), TIME_UNITS);
}
