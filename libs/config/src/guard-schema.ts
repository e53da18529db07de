import { RE2JS } from 're2js';
import { z } from 'zod';
import { GUARDED_KINDS, type Guard } from './guard.js';
import { headers, httpUrl, list, NOT_EMPTY, section } from './shapes.js';
import * as value from './values.js';

const USUAL_TIMEOUT_MS = 5000;

/** RE2 never backtracks, so no pattern of an operator's lets a caller's text stall the replica. */
const pattern = value.text
  .refine(compiles, {
    error: 'This is not a pattern in RE2 syntax, which has no lookarounds or backreferences.',
    abort: true,
  })
  .refine((source) => !RE2JS.matches(source, ''), 'It matches an empty text, and so everywhere.')
  .transform((source) => RE2JS.compile(source));

function compiles(source: string): boolean {
  try {
    RE2JS.compile(source);
    return true;
  } catch {
    return false;
  }
}

export const guard = section({
  find: list(
    z.union([
      value.oneOf(...GUARDED_KINDS),
      section({ pattern }).transform((given) => given.pattern),
    ]),
  ).min(1, NOT_EMPTY),
  action: value.oneOf('mask', 'block'),
  url: httpUrl,
  headers,
  timeout: value.duration,
}).partial();

type GuardEntry = z.output<typeof guard>;

export function problemOfGuard({
  find,
  action,
  url,
  headers,
  timeout,
}: GuardEntry): string | undefined {
  if (find && !action) return 'Add action: mask or action: block.';
  const isOfPatterns = find && (url ?? headers ?? timeout) === undefined;
  const isOfService = url && !find && !action;
  return isOfPatterns || isOfService
    ? undefined
    : 'Write either find and action, or a url with its headers and timeout.';
}

export function resolveGuard(entry: GuardEntry, name: string): Guard {
  const { find = [], action = 'block', url, headers = {}, timeout = USUAL_TIMEOUT_MS } = entry;
  return url === undefined ? { name, find, action } : { name, url, headers, timeoutMs: timeout };
}
