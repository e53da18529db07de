import type { ServerResponse } from 'node:http';
import type { Exchange, GatewayError, Origin } from '#core';
import type { OutputStream } from '#failover';
import type { StreamWriter } from '#protocol';
import type { Api } from './api.js';
import { exchangeHeaders } from './response-headers.js';
import { writeChunk } from './write-chunk.js';

/** What the buffers between a provider and a caller who has stopped reading come to. */
const BLOCKED_BYTES = 2 ** 20;
/** Any stream may be behind for a moment, after a burst. */
const BLOCKED_AFTER_MS = 250;

/** A streamed reply. Its 200 is held until there is output to send, or a heartbeat is due. */
export class CallerStream implements OutputStream {
  origin?: Origin;
  /** From the finish reason on. It waits for `end`, so that the turn is stored before the caller sees it finish. */
  private tail = '';
  private readonly heartbeat: NodeJS.Timeout;

  constructor(
    private readonly response: ServerResponse,
    private readonly api: Api,
    readonly writer: StreamWriter,
    private readonly exchange: Exchange,
  ) {
    this.heartbeat = setInterval(() => {
      if (!this.full) this.send(writer.heartbeat());
    }, exchange.config.server.heartbeatMs);
    exchange.onFinish(() => clearInterval(this.heartbeat));
  }

  get started(): boolean {
    return this.response.headersSent;
  }

  get full(): boolean {
    return this.response.writableNeedDrain;
  }

  send(text: string): void {
    if (text === '') return;
    const { response, started } = this;
    this.start();
    this.heartbeat.refresh();
    if (this.writer.binaryType) response.write(text, 'latin1');
    else if (started) writeChunk(response, text);
    else response.write(text);
  }

  holdBack(text: string): void {
    this.tail += text;
  }

  onceDrained(listener: () => void): void {
    const { exchange } = this;
    let held = 0;
    const blocked = setTimeout(() => {
      const noRoom = exchange.bufferShare.take(BLOCKED_BYTES);
      if (noRoom) exchange.abort(noRoom);
      else held = BLOCKED_BYTES;
    }, BLOCKED_AFTER_MS);
    this.response.once('drain', () => {
      clearTimeout(blocked);
      exchange.bufferShare.release(held);
      listener();
    });
  }

  end(): void {
    this.start();
    this.response.end(this.tail + this.writer.end());
    // It is cut from the last network read, and would keep all of that.
    this.tail = '';
  }

  fail(error: GatewayError): void {
    // A caller who has stopped reading would never get the error, and would keep the socket.
    const isStuck = this.full && this.exchange.abortReason !== undefined;
    if (isStuck || this.writer.binaryType) this.response.destroy();
    else this.response.end(this.writer.fail(error));
  }

  private start(): void {
    if (this.started) return;
    const headers = exchangeHeaders(this.api, this.exchange, this.origin);
    headers['content-type'] = this.writer.binaryType ?? 'text/event-stream; charset=utf-8';
    headers['cache-control'] = 'no-cache, no-transform';
    // nginx would otherwise gather the events and send them in lumps.
    headers['x-accel-buffering'] = 'no';
    this.response.writeHead(200, headers);
  }
}
