import type { IncomingHttpHeaders } from 'node:http';
import { invalidRequest } from './errors.js';

/** What a caller's headers say about a request, for its records. All of it is untrusted text. */
export interface Labels {
  /** Sorted, each once. */
  readonly tags?: readonly string[];
  readonly callerRequestId?: string;
  /** The W3C trace headers. */
  readonly trace?: Readonly<Record<string, string>>;
}

const MOST_TAGS = 10;
const LONGEST_TAG = 64;
const LONGEST_REQUEST_ID = 128;
// https://www.w3.org/TR/trace-context/#traceparent-header
const TRACEPARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;

export function labelsOf(headers: IncomingHttpHeaders): Labels {
  return {
    tags: tagsIn(headers['x-seawall-tags']),
    callerRequestId: callerRequestIdOf(headers),
    trace: traceOf(headers),
  };
}

export function callerRequestIdOf(headers: IncomingHttpHeaders): string | undefined {
  const id = headers['x-request-id'] ?? headers['x-client-request-id'];
  return id ? String(id).slice(0, LONGEST_REQUEST_ID) : undefined;
}

function tagsIn(header: string | string[] | undefined): string[] | undefined {
  if (!header) return undefined;
  const given = String(header).split(',');
  const tags = [...new Set(given.map((tag) => tag.trim()))].filter(Boolean).sort();
  if (tags.length > MOST_TAGS || tags.some(({ length }) => length > LONGEST_TAG)) {
    const message = `x-seawall-tags takes up to ${MOST_TAGS} tags of up to ${LONGEST_TAG} characters each.`;
    throw invalidRequest(message, 'x-seawall-tags');
  }
  return tags.length > 0 ? tags : undefined;
}

function traceOf({ traceparent, tracestate }: IncomingHttpHeaders): Labels['trace'] {
  if (typeof traceparent !== 'string' || !TRACEPARENT.test(traceparent)) return undefined;
  return typeof tracestate === 'string' ? { traceparent, tracestate } : { traceparent };
}
