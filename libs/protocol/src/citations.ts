// OpenAI's `url_citation`, whose fields Chat Completions nests and Responses does not.
import type { Citation } from '#core';
import { asCount, asObject, asText } from './json/json-values.js';

/** `offset` is how much text came before the part that it is about. Undefined for any other annotation. */
export function decodeCitation(annotation: unknown, offset = 0): Citation | undefined {
  const { type, url_citation: nested } = asObject(annotation);
  const { url, title, start_index: start, end_index: end } = asObject(nested ?? annotation);
  if (type !== 'url_citation' || typeof url !== 'string') return undefined;
  return {
    url,
    title: asText(title) ?? '',
    start: offset + asCount(start),
    end: offset + asCount(end),
  };
}

export function citationFields({ url, title, start, end }: Citation) {
  return { url, title, start_index: start, end_index: end };
}

/** Takes those that are about this text out of `pending`, and counts them from its start. */
export function takeCitations(pending: Citation[], offset: number, length: number): Citation[] {
  const within = (at: number) => Math.min(length, Math.max(0, at - offset));
  const { taken = [], left = [] } = Object.groupBy(pending.splice(0), ({ start }) =>
    start <= offset + length ? 'taken' : 'left',
  );
  for (const citation of left) pending.push(citation);
  return taken.map((citation) => ({
    ...citation,
    start: within(citation.start),
    end: within(citation.end),
  }));
}
