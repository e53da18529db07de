import type { Dispatcher } from 'undici';
import type { Model } from '#config';
import {
  endOfPass,
  joinChunks,
  paceRead,
  UNPACED_BYTES,
  type Pausable,
  type ReplyHead,
} from '#core';
import { readErrorBody, type Frame, type ProviderCall, type StreamReader } from '#protocol';
import type { CallListener, RunningCall } from '../call.js';
import { classifyNetworkError, classifyReply } from '../classify.js';
import { ownFault, providerFault, type Failure } from '../failure.js';
import { quotaWaitMs, requestIdIn, type ReplyHeaders } from '../reply-headers.js';
import type { Headers } from '../vendor.js';
import { vendorOf } from '../vendor-list.js';
import { mayStillBeRead } from './sent-pieces.js';

const LARGEST_ANSWER_BYTES = 256 * 2 ** 20;
const LARGEST_ERROR_BYTES = 64 * 2 ** 10;
/** Some twenty events, which a model that is still writing does not send at once. */
const BURST_BYTES = 4096;
/** After a stream's end marker the body may still close by itself, which saves the connection. */
const LINGER_MS = 1000;

/** One HTTP call to a provider, from undici's bytes to frames, an answer or a failure. */
export class UpstreamCall implements RunningCall, Dispatcher.DispatchHandler {
  isAuthorizing = false;
  reply?: ReplyHead;
  private authorization?: Headers;
  private controller?: Dispatcher.DispatchController;
  private status = 0;
  private headers: ReplyHeaders = {};
  private reader?: StreamReader;
  /** The body, or of a stream what came before its first frame, which may turn out to be an error. */
  private chunks?: Buffer[] = [];
  private unread: Buffer[] = [];
  private bytes = 0;
  private bytesRead = 0;
  private linger?: NodeJS.Timeout;
  private closed = false;
  private waitsForCaller = false;
  private pacing?: Pausable;

  constructor(
    private readonly model: Model,
    private readonly call: ProviderCall,
    private readonly stream: boolean,
    private listener: CallListener | undefined,
  ) {}

  onceAuthorized(pending: Promise<Headers>, limitMs: number, send: (more: Headers) => void): void {
    this.isAuthorizing = true;
    const giveUp = (thrown: unknown) =>
      this.fail(ownFault('the call could not be authorized', thrown));
    const timer = setTimeout(() => giveUp(new DOMException('', 'TimeoutError')), limitMs);
    const proceed = (headers: Headers) => {
      this.isAuthorizing = false;
      this.authorization = headers;
      if (this.listener) this.guarded(() => send(headers));
    };
    void pending.then(proceed, giveUp).finally(() => clearTimeout(timer));
  }

  cancel(): void {
    this.listener = undefined;
    if (!this.closed && !this.linger) this.controller?.abort(new Error('cancelled'));
  }

  pause(): void {
    this.waitsForCaller = true;
    this.controller?.pause();
  }

  resume(): void {
    this.waitsForCaller = false;
    this.controller?.resume();
  }

  get sent(): boolean {
    return this.controller !== undefined;
  }

  get holdsBody(): boolean {
    const { body } = this.call;
    return Array.isArray(body) && mayStillBeRead(body);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    if (!this.listener) this.cancel();
  }

  onResponseStart(
    controller: Dispatcher.DispatchController,
    status: number,
    headers: ReplyHeaders,
  ): void {
    this.status = status;
    this.reply = { status, requestId: requestIdIn(headers) };
    // These would keep the whole network read that they came in, for as long as a stream lasts.
    controller.rawHeaders = null;
    if (status >= 300) this.headers = headers;
    if (status < 200 || status >= 300) return;
    this.guarded(() => this.open(headers));
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    if (!this.listener) return;
    this.bytes += chunk.length;
    this.chunks?.push(chunk);
    if (this.bytes > UNPACED_BYTES) {
      paceRead((this.pacing ??= this.pacedSource()), chunk.length, this.bytes);
    }
    if (this.status >= 300 && this.bytes > LARGEST_ERROR_BYTES) {
      this.guarded(() => this.fail(this.classify(this.body().toString())));
    } else if (this.bytes > LARGEST_ANSWER_BYTES) {
      this.fail(providerFault('answer too large', 'never'));
    } else if (this.reader) {
      this.readSoon(chunk);
    } else {
      this.listener.onBytes(chunk.length);
    }
  }

  onResponseEnd(): void {
    this.close();
    this.atEndOfPass(() => this.conclude());
  }

  onResponseError(_: unknown, error: Error): void {
    this.close();
    this.guarded(() => {
      this.readUnread();
      if (!this.listener) return;
      // The status of a refusal holds even when its body was cut.
      this.fail(
        this.status >= 300 ? this.classify(this.body().toString()) : classifyNetworkError(error),
      );
    });
  }

  /** The next pass must not undo a pause for the caller's sake. */
  private pacedSource(): Pausable {
    return {
      pause: () => this.controller?.pause(),
      resume: () => this.waitsForCaller || this.controller?.resume(),
    };
  }

  private open(headers: ReplyHeaders): void {
    if (this.stream) this.reader = this.call.createReader(headers['content-type']?.toString());
    this.listener?.onLife();
    const waitMs = quotaWaitMs(headers, vendorOf(this.model).quotas);
    if (waitMs > 0) this.listener?.onQuotaLow(waitMs);
  }

  private conclude(): void {
    this.readUnread();
    if (this.reader) this.pass(this.reader.flush());
    if (!this.listener) return;
    if (!this.chunks) {
      this.detach()?.onStreamEnd();
      return;
    }
    // Not as they come, since undici is then still parsing them.
    const body = joinChunks(this.chunks.splice(0));
    const answer = this.status < 300 && !this.stream ? this.call.readAnswer(body) : undefined;
    if (answer) this.detach()?.onAnswer(answer);
    else this.fail(this.classify(body.toString('utf8', 0, LARGEST_ERROR_BYTES)));
  }

  /**
   * undici hands over each HTTP chunk by itself, and those that come together are read as one. A
   * trickle waits for the end of the event loop's pass. A burst waits only for the end of its network
   * read, or every stream's burst would be held at once, and no slow caller could pause it. A burst
   * that ends the reply has nothing left to pause, and waits as a trickle does.
   */
  private readSoon(chunk: Buffer): void {
    if (this.unread.push(chunk) === 1) this.atEndOfPass(() => this.readUnread());
    const unreadBytes = this.bytes - this.bytesRead;
    if (unreadBytes > BURST_BYTES && unreadBytes - chunk.length <= BURST_BYTES) {
      queueMicrotask(() => {
        if (!this.closed) this.guarded(() => this.readUnread());
      });
    }
  }

  private readUnread(): void {
    if (!this.reader || this.unread.length === 0) return;
    this.bytesRead = this.bytes;
    this.listener?.onLife();
    this.pass(this.reader.read(Buffer.concat(this.unread.splice(0))));
  }

  private atEndOfPass(step: () => void): void {
    void endOfPass().then(() => this.guarded(step));
  }

  /** A throw would end the process with every stream in it, or come back from undici as the provider's. */
  private guarded(step: () => void): void {
    // The step that throws may have cleared the listener, which must still be told that the call ended.
    const { listener } = this;
    try {
      step();
    } catch (thrown) {
      this.cancel();
      listener?.onFailure(ownFault('an answer could not be relayed', thrown));
    }
  }

  private pass(frames: Frame[]): void {
    const last = frames.at(-1);
    if (!last) return;
    this.chunks = undefined;
    const broken = last.end === 'error' || last.end === 'unreadable';
    if (broken) frames.pop();
    if (frames.length > 0) this.listener?.onFrames(frames);
    if (broken) {
      const isError = last.end === 'error' || readErrorBody(last.data) !== undefined;
      this.fail(isError ? this.classify(last.data) : providerFault('unreadable chunk'));
    } else if (last.end && this.listener) {
      this.resume();
      if (!this.closed) {
        this.linger = setTimeout(() => this.controller?.abort(new Error('ended')), LINGER_MS);
      }
      this.detach()?.onStreamEnd();
    }
  }

  private classify(body: string): Failure {
    const { model, call, status, headers, authorization } = this;
    return classifyReply(model, call, { status, headers, body }, authorization);
  }

  private body(): Buffer {
    return Buffer.concat(this.chunks ?? []);
  }

  private fail(failure: Failure): void {
    const listener = this.detach();
    this.cancel();
    listener?.onFailure(failure);
  }

  private detach(): CallListener | undefined {
    const { listener } = this;
    this.listener = undefined;
    return listener;
  }

  private close(): void {
    this.closed = true;
    clearTimeout(this.linger);
  }
}
