import { adminKey, signOut } from './session.js';

const TIMEOUT_MS = 30_000;

export class AdminError extends Error {
  /** `status` is unset when no reply came, and the gateway may then have acted all the same. */
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error);

/** A path with a name in it, which may be any text. */
export const pathTo = (list: string, name: string) => `${list}/${encodeURIComponent(name)}`;

export async function send(
  method: string,
  path: string,
  body?: object,
  signal = AbortSignal.timeout(TIMEOUT_MS),
): Promise<Response> {
  const key = adminKey();
  if (key === undefined) throw new AdminError('You are signed out.', 401);
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  const response = await fetch(`admin/${path}`, {
    method,
    headers,
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new AdminError('The gateway does not answer.');
  });
  if (response.ok) return response;
  const { status } = response;
  const { message = `The gateway answered ${status}.` } = (await response
    .json()
    .catch(() => ({}))) as { message?: string };
  // The admin API has a 429 only for a wrong key. A refusal of the last key must not end a newer one's session.
  const isKeyRefused = status === 401 || status === 429 || (status === 404 && path === 'overview');
  if (isKeyRefused && key === adminKey()) signOut(message);
  throw new AdminError(message, status);
}

export async function ask<Reply>(...request: Parameters<typeof send>): Promise<Reply> {
  return (await (await send(...request)).json()) as Reply;
}
