import type { ServerResponse } from 'node:http';
import { freeWhenSent, GatewayError, type Exchange, type Outcome } from '#core';
import { eventsOf } from '#protocol';
import type { Api } from './api.js';
import { CallerStream } from './caller-stream.js';
import { callerLeft } from './read-body.js';
import { addCost, addRetryAdvice, exchangeHeaders } from './response-headers.js';
import { sendJson } from './send-json.js';

/** More than one network read, as a batch of embeddings is. */
const LARGE_REPLY_BYTES = 64 * 1024;
/** A caller who reads none of a large reply for this long loses it, and its memory is free again. */
const UNREAD_TIMEOUT_MS = 60_000;

/** The caller's end of an exchange: watches for its leaving and its deadline, and writes its reply. */
export class Responder {
  /** Set when the caller asked for a stream. */
  readonly stream?: CallerStream;
  private isWritten = false;
  private body?: Buffer | string;

  constructor(
    private readonly response: ServerResponse,
    readonly api: Api,
    private readonly exchange: Exchange,
  ) {
    const writer = exchange.request.stream ? api.createWriter?.(exchange) : undefined;
    this.stream = writer && new CallerStream(response, api, writer, exchange);

    const totalMs = Math.round(exchange.deadline - exchange.startedAt);
    const deadline = setTimeout(() => {
      exchange.abort(
        new GatewayError('timeout', `The request did not finish within ${totalMs} ms.`),
      );
    }, totalMs);
    exchange.onFinish(() => clearTimeout(deadline));

    if (response.destroyed) exchange.abort(callerLeft());
    response.on('close', () => {
      if (!response.writableEnded) exchange.abort(callerLeft());
    });
  }

  /** The status that the caller has seen, or will. */
  get status(): number {
    return this.response.statusCode;
  }

  /** The reply as one JSON object, under the very ids that the caller gets. */
  wholeReply(outcome: Outcome): string {
    this.write(outcome);
    return this.stream?.writer.whole?.() ?? String(this.body);
  }

  succeed(outcome: Outcome): void {
    this.write(outcome);
    if (this.stream) this.stream.end();
    else this.sendWhole(outcome);
  }

  fail(error: GatewayError): void {
    const { stream, exchange } = this;
    if (stream?.started) {
      stream.fail(error);
      return;
    }
    const headers = exchangeHeaders(this.api, exchange, undefined);
    addRetryAdvice(headers, error);
    if (exchange.failover.calls > 0) addCost(headers, exchange);
    sendJson(this.response, error.status, headers, this.api.encodeError(error, exchange.id));
  }

  /** Writes whatever the reply still lacks, once, and sends none of it. */
  private write(outcome: Outcome): void {
    const { stream, exchange } = this;
    if (this.isWritten) return;
    this.isWritten = true;
    exchange.outcome = outcome;
    if (!stream) {
      this.body = this.api.encodeOutcome(outcome, exchange);
      return;
    }
    stream.origin = outcome;
    if (outcome.source === 'model') return;
    for (const event of eventsOf(outcome.answer)) stream.holdBack(stream.writer.write(event));
  }

  private sendWhole(outcome: Outcome): void {
    const { response, exchange, body = '' } = this;
    const headers = exchangeHeaders(this.api, exchange, outcome);
    addCost(headers, exchange);
    headers['content-type'] = outcome.answer.contentType;
    if (body.length > LARGE_REPLY_BYTES) response.setTimeout(UNREAD_TIMEOUT_MS);
    // Under a cache, identical requests are sent the very same bytes.
    if (typeof body !== 'string' && body.length > LARGE_REPLY_BYTES && !exchange.route.cache) {
      freeWhenSent(body, response);
    }
    sendJson(response, 200, headers, body);
  }
}
