import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { LiveConfig } from '#config';
import { GatewayError, Log } from '#core';
import { InFlight } from '#telemetry';

const POLL_MS = 25;
/** For the last error events to reach their callers. */
const FAREWELL_MS = 1000;

/** Takes a replica out of service without failing a request. */
@Injectable()
export class Drain {
  started = false;
  private readonly sockets = new Set<Socket>();

  constructor(
    private readonly config: LiveConfig,
    private readonly inFlight: InFlight,
    private readonly log: Log,
  ) {}

  /** Call this before the server listens. */
  watch(server: Server): void {
    server.on('connection', (socket) => {
      this.sockets.add(socket);
      socket.once('close', () => this.sockets.delete(socket));
    });
  }

  async run(server: Server): Promise<void> {
    const { delayMs, timeoutMs } = this.config.current.server.drain;
    this.started = true;
    this.log.info({ running: this.inFlight.size, delayMs, timeoutMs }, 'draining');
    // Each connection closes after its next reply, so that none is closed under a request on its way.
    server.prependListener('request', (_, response: ServerResponse) =>
      response.setHeader('connection', 'close'),
    );
    // Readiness fails from now on, but the load balancer takes a while to notice.
    await sleep(delayMs);

    // The port stays open meanwhile: liveness must hold, and a late caller is better served than refused.
    if (!(await this.untilIdle(server, timeoutMs))) {
      this.log.warn(
        { running: this.inFlight.size },
        'the drain time is over, so running requests are ended',
      );
      this.inFlight.abortAll(
        new GatewayError('overloaded', 'This replica is shutting down.', { retryAfterMs: 1000 }),
      );
      await this.untilIdle(server, FAREWELL_MS);
    }
    server.close();
    server.closeAllConnections();
  }

  private async untilIdle(server: Server, timeoutMs: number): Promise<boolean> {
    const deadline = performance.now() + timeoutMs;
    while (this.isBusy(server)) {
      if (performance.now() >= deadline) return false;
      await sleep(POLL_MS);
    }
    return true;
  }

  private isBusy(server: Server): boolean {
    const sockets = [...this.sockets];
    // Node takes a reply that has ended for an idle connection, even if a slow caller has yet to read it.
    if (this.inFlight.size > 0 || sockets.some((socket) => socket.writableLength > 0)) return true;
    server.closeIdleConnections();
    // What is left is still sending its request, unless it has never sent a byte.
    return sockets.some((socket) => !socket.destroyed && socket.bytesRead > 0);
  }
}
