import type { Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { LiveConfig } from '#config';
import { Log, unavailable } from '#core';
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

    // The port stays open for as long as these run: liveness must hold, and a late caller is better
    // served than refused. Then it closes, or steady traffic would keep the replica for ever.
    const deadline = performance.now() + timeoutMs;
    const running = this.inFlight.all();
    await until(deadline, () => running.every(({ finished }) => finished) && !this.isSending());
    server.close();

    if (!(await until(deadline, () => this.isIdle(server)))) {
      this.log.warn(
        { running: this.inFlight.size },
        'the drain time is over, so running requests are ended',
      );
      const reason = unavailable('This replica is shutting down.');
      for (const exchange of this.inFlight.all()) exchange.abort(reason);
      await until(performance.now() + FAREWELL_MS, () => this.isIdle(server));
    }
    server.closeAllConnections();
  }

  /** Node takes a reply that has ended for an idle connection, even if a slow caller has yet to read it. */
  private isSending(): boolean {
    return [...this.sockets].some((socket) => socket.writableLength > 0);
  }

  private isIdle(server: Server): boolean {
    if (this.inFlight.size > 0 || this.isSending()) return false;
    server.closeIdleConnections();
    // What is left is still sending its request, unless it has never sent a byte.
    return [...this.sockets].every((socket) => socket.destroyed || socket.bytesRead === 0);
  }
}

/** False if the deadline came first. */
async function until(deadline: number, condition: () => boolean): Promise<boolean> {
  while (!condition()) {
    if (performance.now() >= deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}
