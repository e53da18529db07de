import { EnvHttpProxyAgent, request } from 'undici';
import { proxiesOf } from '#config';
import type { Notice } from '#core';

export const POST_TIMEOUT_MS = 10_000;

export interface PostFailure {
  /** Safe to log, which a webhook's address is not. */
  readonly reason: string;
  readonly isFinal?: boolean;
  readonly retryAfterMs?: number;
}

let dispatcher: EnvHttpProxyAgent | undefined;

/** Slack reads `text` as markup, in which a name could ping a channel: https://docs.slack.dev/messaging/formatting-message-text#escaping */
export function bodyOf({ event, text, fields }: Notice): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const at = new Date().toISOString();
  return JSON.stringify({ text: `Seawall: ${escaped}`, event, at, ...fields });
}

/** Undefined if the receiver took it. */
export async function post(url: string, body: string): Promise<PostFailure | undefined> {
  try {
    dispatcher ??= new EnvHttpProxyAgent({ ...proxiesOf(process.env), proxyTunnel: true });
    const reply = await request(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'user-agent': 'Seawall' },
      body,
      dispatcher,
      signal: AbortSignal.timeout(POST_TIMEOUT_MS),
    });
    void reply.body.dump().catch(() => undefined);
    const status = reply.statusCode;
    if (status < 300) return undefined;
    return {
      reason: `status ${status}`,
      isFinal: status < 500 && status !== 408 && status !== 429,
      retryAfterMs: Number(reply.headers['retry-after']) * 1000 || 0,
    };
  } catch (error) {
    const { code, name } = error as NodeJS.ErrnoException;
    return { reason: typeof code === 'string' ? code : name };
  }
}
