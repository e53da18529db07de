import { Agent, request } from 'undici';
import { z } from 'zod';
import type { Route, ServiceGuard } from '#config';
import type { Caller } from '#core';

const LONGEST_REASON = 300;
/** Twice the usual limit on a request's body. */
const LARGEST_REPLY_BYTES = 64 * 2 ** 20;

const verdict = z.discriminatedUnion('action', [
  z.object({ action: z.literal('allow') }),
  z.object({
    action: z.literal('block'),
    reason: z
      .string()
      .transform((text) => text.slice(0, LONGEST_REASON))
      .optional(),
  }),
  z.object({ action: z.literal('rewrite'), texts: z.array(z.string()) }),
]);

/** `cause` is in fixed words, and safe to log. */
export type Verdict =
  z.output<typeof verdict> | { readonly action: 'fail'; readonly cause: string };

/** Like a tool, the service is the operator's own, and is reached through no proxy. */
const dispatcher = new Agent({ maxResponseSize: LARGEST_REPLY_BYTES });

export async function askService(
  { name, url, headers, timeoutMs }: ServiceGuard,
  texts: readonly string[],
  route: Route,
  { key, tenant, user }: Caller,
): Promise<Verdict> {
  const signal = AbortSignal.timeout(timeoutMs);
  const fail = (cause: string) => ({ action: 'fail', cause }) as const;
  try {
    const { statusCode, body } = await request(url, {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify({ guard: name, route: route.id, key: key?.name, tenant, user, texts }),
      dispatcher,
      signal,
    });
    const text = await body.text();
    if (statusCode !== 200) return fail(`it answered ${statusCode}`);
    const given = verdict.parse(JSON.parse(text));
    const isWhole = given.action !== 'rewrite' || given.texts.length === texts.length;
    return isWhole ? given : fail('it gave another number of texts');
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof z.ZodError) {
      return fail('its answer is no verdict');
    }
    return fail(
      signal.aborted ? `it did not answer within ${timeoutMs} ms` : 'it could not be reached',
    );
  }
}
