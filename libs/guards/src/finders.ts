import type { PatternGuard } from '#config';
import { FINDERS } from './kinds.js';

export interface Finding {
  /** A named kind, or `pattern`. */
  readonly kind: string;
  readonly start: number;
  readonly end: number;
}

/** A long text is searched in windows, so that other requests can be served in between. */
const WINDOW_LENGTH = 32 * 1024;
/** How far a match may reach out of its window. It is room for the largest private key. */
const OVERLAP_LENGTH = 8 * 1024;
const CONTEXT_LENGTH = 128;

/** What each window of the text holds. Findings may overlap. */
export function* findIn(text: string, find: PatternGuard['find']): Generator<Finding[]> {
  for (let start = 0; start < text.length; start += WINDOW_LENGTH) {
    const offset = Math.max(0, start - CONTEXT_LENGTH);
    const window = text.slice(offset, start + WINDOW_LENGTH + OVERLAP_LENGTH);
    const findings: Finding[] = [];
    for (const sought of find) {
      const kind = typeof sought === 'string' ? sought : 'pattern';
      for (const [from, to] of spansOf(sought, window)) {
        const isOwn = offset + from >= start && offset + from < start + WINDOW_LENGTH;
        if (isOwn && to > from) findings.push({ kind, start: offset + from, end: offset + to });
      }
    }
    yield findings;
  }
}

function* spansOf(sought: PatternGuard['find'][number], text: string): Generator<[number, number]> {
  if (typeof sought !== 'string') {
    const matcher = sought.matcher(text);
    while (matcher.find()) yield [matcher.start(), matcher.end()];
    return;
  }
  for (const { pattern, lengthOf } of FINDERS[sought]) {
    for (const match of text.matchAll(pattern)) {
      const start = match.indices?.groups?.secret?.[0] ?? match.index;
      const candidate = text.slice(start, match.index + match[0].length);
      yield [start, start + (lengthOf?.(candidate) ?? candidate.length)];
    }
  }
}

/** A mask says only the kind, so it is the same in every turn and the provider's prompt cache still hits. */
export function masked(text: string, findings: readonly Finding[]): string {
  let [result, done] = ['', 0];
  for (const { kind, start, end } of findings.toSorted((a, b) => a.start - b.start)) {
    if (start >= done) result += `${text.slice(done, start)}[masked ${kind}]`;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}
