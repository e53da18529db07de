/** A source that has not answered for this long keeps no further call waiting. */
const STUCK_MS = 3000;
/** And after this long it is given up for a new one. */
const ABANDON_MS = 30_000;
/** So that a token server in trouble is not asked once for each request. */
const PAUSE_MS = 1000;

/**
 * A cloud library's own source of credentials, which caches and refreshes them. It is made for the first
 * call that needs it, and then serves the whole replica, across reloads too.
 */
export class Credentials<Value> {
  private source?: Promise<() => Promise<Value>>;
  private asking?: { readonly since: number; readonly value: Promise<Value> };
  private failedAt = -Infinity;

  constructor(private readonly load: () => Promise<() => Promise<Value>>) {}

  get(): Promise<Value> {
    const now = performance.now();
    const waitedMs = now - (this.asking?.since ?? now);
    if (waitedMs > ABANDON_MS) this.source = this.asking = undefined;
    else if (waitedMs > STUCK_MS || now - this.failedAt < PAUSE_MS) {
      return Promise.reject(new DOMException('', 'CredentialsUnavailable'));
    }
    return (this.asking ??= { since: now, value: this.ask() }).value;
  }

  private async ask(): Promise<Value> {
    const source = (this.source ??= this.load());
    try {
      return await (
        await source
      )();
    } catch (error) {
      if (source === this.source) this.failedAt = performance.now();
      throw error;
    } finally {
      if (source === this.source) this.asking = undefined;
    }
  }
}
