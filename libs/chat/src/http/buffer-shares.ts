import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { Config } from '#config';
import {
  GatewayError,
  keyShareOf,
  Shares,
  unavailable,
  type BufferShare,
  type Caller,
} from '#core';

/** A request that holds no more than this is not counted, and so is never refused. */
const UNCOUNTED_BYTES = 64 * 1024;
const RETRY_AFTER_MS = 1000;

/** The bytes that requests hold in this replica: bodies, sessions, answers and unread replies. */
@Injectable()
export class BufferShares {
  private readonly shares = new Shares();

  shareFor(caller: Caller, config: Config, response: ServerResponse): BufferShare {
    return new RequestBufferShare(this.shares, caller, config, response);
  }
}

class RequestBufferShare implements BufferShare {
  private bytes = 0;
  private counted = 0;
  private watching = false;

  constructor(
    private readonly shares: Shares,
    private readonly caller: Caller,
    private readonly config: Config,
    private readonly response: ServerResponse,
  ) {}

  take(bytes: number): GatewayError | undefined {
    const more = Math.max(0, this.bytes + bytes - UNCOUNTED_BYTES) - this.counted;
    const refusal = more > 0 ? this.refusalOf(more) : undefined;
    if (!refusal) this.set(this.bytes + bytes);
    return refusal;
  }

  takeOrThrow(bytes: number): void {
    const noRoom = this.take(bytes);
    if (noRoom) throw noRoom;
  }

  release(bytes: number): void {
    this.set(Math.max(0, this.bytes - bytes));
  }

  private refusalOf(more: number): GatewayError | undefined {
    const { shares, caller, config } = this;
    const capacity = config.server.maxBufferedBytes;
    // One request alone may be larger than a share, or it could never be served.
    if (shares.heldByKey(caller) === this.counted) {
      if (shares.total + more <= capacity) return undefined;
      const message =
        'This replica has no memory free for a request this large. Try again shortly.';
      return unavailable(message);
    }
    if (more <= shares.roomFor(caller, capacity, keyShareOf(config))) return undefined;
    const message =
      "Your running requests hold all of your share of this replica's memory. Send fewer large ones at a time, and read their replies.";
    return new GatewayError('rate_limit_exceeded', message, { retryAfterMs: RETRY_AFTER_MS });
  }

  private set(bytes: number): void {
    const { response } = this;
    const counted = Math.max(0, bytes - UNCOUNTED_BYTES);
    this.bytes = bytes;
    if (counted === this.counted) return;
    // Nothing would hand back what is counted after the close.
    if (counted > this.counted && (response.closed || response.req.socket.destroyed)) return;
    this.shares.add(this.caller, counted - this.counted);
    this.counted = counted;
    if (!this.watching) this.releaseOnClose();
  }

  /** A pipelined response that never got its socket has no `close` of its own. */
  private releaseOnClose(): void {
    const { response } = this;
    const owner = response.socket ? response : response.req.socket;
    const release = () => {
      owner.off('close', release);
      this.set(0);
    };
    this.watching = true;
    response.once('close', release);
    if (owner !== response) owner.once('close', release);
  }
}
