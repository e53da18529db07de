import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';

export type JsonReply = [status: number, body: object, headers?: OutgoingHttpHeaders];

export const JSON_TYPE = 'application/json';
const MAX_BODY_BYTES = 64 * 1024 * 1024;

/** Long enough for a client to read what was written before it learns that no more will come. */
const READING_TIME_MS = 20;

/** The reply to one request. Every wait ends at once when the client leaves. */
export class Wire {
  /** The client left, or we hung up. */
  closed = false;
  hungUp = false;
  private wake?: () => void;

  constructor(private readonly response: ServerResponse) {
    response.on('close', () => {
      this.closed = true;
      this.wake?.();
    });
  }

  get status(): number | undefined {
    return this.response.headersSent ? this.response.statusCode : undefined;
  }

  onClose(listener: (byClientEarly: boolean) => void): void {
    this.response.on('close', () => listener(!this.hungUp && !this.response.writableEnded));
  }

  /** Headers wait for the first write, or for `flush`. */
  head(status: number, headers: OutgoingHttpHeaders): void {
    this.response.writeHead(status, headers);
  }

  flush(): void {
    this.response.flushHeaders();
  }

  async write(data: string | Uint8Array): Promise<void> {
    if (this.closed || this.response.write(data)) return;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      this.response.once('drain', resolve);
    });
  }

  end(data?: string | Uint8Array): void {
    this.response.end(data);
  }

  send(status: number, headers: OutgoingHttpHeaders, body: string): void {
    this.head(status, { ...headers, 'content-length': Buffer.byteLength(body) });
    this.end(body);
  }

  json(...[status, body, headers]: JsonReply): void {
    this.send(status, { 'content-type': JSON_TYPE, ...headers }, JSON.stringify(body));
  }

  async wait(ms = 0): Promise<void> {
    if (ms <= 0 || this.closed) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, ms);
      const wake = () => {
        clearTimeout(timer);
        resolve();
      };
      this.wake = wake;
    });
  }

  /** Closes the connection in the middle of the reply. */
  async cut(): Promise<void> {
    this.flush();
    await this.wait(READING_TIME_MS);
    this.hungUp = true;
    this.response.socket?.destroySoon();
  }

  reset(): void {
    this.hungUp = true;
    this.response.socket?.resetAndDestroy();
  }
}

/** The request's body, or undefined if it is too large to keep. */
export function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    let bytes = 0;
    request.on('data', (part: Buffer) => {
      bytes += part.length;
      if (bytes <= MAX_BODY_BYTES) parts.push(part);
      else resolve(undefined);
    });
    request.on('end', () => resolve(Buffer.concat(parts)));
    request.on('error', reject);
  });
}
