import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey } from 'jose';
import { EnvHttpProxyAgent, request } from 'undici';
import { proxiesOf } from '#config';
import { GatewayError, type Log } from '#core';

const REFRESH_AFTER_MS = 5 * 60_000;
/** Keys that cannot be refreshed serve this long, so that a short outage fails nobody. */
const STALE_AFTER_MS = 60 * 60_000;
const PAUSE_AFTER_FAILURE_MS = 2000;
const FETCH_TIMEOUT_MS = 3000;
const LARGEST_JWKS_BYTES = 1 << 20;

/** An identity provider's signing keys, fetched from its JWKS. */
export class KeySet {
  private readonly remote: ReturnType<typeof createRemoteJWKSet>;
  private fetchedAt = -Infinity;
  private pausedUntil = 0;

  constructor(
    readonly url: string,
    private readonly log: Log,
  ) {
    let dispatcher: EnvHttpProxyAgent | undefined;
    this.remote = createRemoteJWKSet(new URL(url), {
      cacheMaxAge: STALE_AFTER_MS,
      timeoutDuration: FETCH_TIMEOUT_MS,
      [customFetch]: async (target, { headers, signal }) => {
        if (performance.now() < this.pausedUntil) throw keysUnreachable();
        this.fetchedAt = performance.now();
        // Made here, so that a proxy's bad address fails tokens only, and says why.
        dispatcher ??= new EnvHttpProxyAgent({
          ...proxiesOf(process.env),
          proxyTunnel: true,
          maxResponseSize: LARGEST_JWKS_BYTES,
        });
        const options = { headers: Object.fromEntries(headers), signal, dispatcher };
        const { statusCode, body } = await request(target, options);
        return new Response(await body.text(), { status: statusCode });
      },
    });
  }

  /** Rejects with a 503 when the fault is the JWKS's, and with jose's error when it is the token's. */
  readonly keyFor: JWTVerifyGetKey = async (header, token) => {
    if (this.remote.fresh && performance.now() - this.fetchedAt > REFRESH_AFTER_MS) {
      this.remote.reload().catch((error: unknown) => this.noteFailure(error));
    }
    try {
      return await this.remote(header, token);
    } catch (error) {
      if (isTokensFault(error)) throw error;
      this.noteFailure(error);
      throw keysUnreachable();
    }
  };

  private noteFailure(error: unknown): void {
    if (performance.now() < this.pausedUntil) return;
    this.pausedUntil = performance.now() + PAUSE_AFTER_FAILURE_MS;
    const reason = error instanceof Error ? error.message : 'unknown';
    this.log.warn({ host: new URL(this.url).host, reason }, 'jwks unavailable');
  }
}

function isTokensFault(error: unknown): boolean {
  return (
    error instanceof errors.JWKSNoMatchingKey ||
    error instanceof errors.JWKSMultipleMatchingKeys ||
    error instanceof errors.JOSENotSupported
  );
}

function keysUnreachable(): GatewayError {
  const message = "The identity provider's keys cannot be fetched. Try again shortly.";
  return new GatewayError('overloaded', message, { retryAfterMs: PAUSE_AFTER_FAILURE_MS });
}
