import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { GatewayError } from '#core';
import { OpsContext, type SimulatorControls } from '../ops-context.js';
import type { Fault } from './overview.js';
import { Playground } from './playground.service.js';

/** What each position of a provider's switch makes the simulator do. */
const BEHAVIOURS: Record<Fault, object> = {
  none: {},
  flaky: { fault: 'server_error', rate: 0.25 },
  rate_limited: { fault: 'rate_limit', retryAfterMs: 5000 },
  silent: { fault: 'silence' },
  down: { fault: 'overloaded' },
};

export const FAULTS = Object.keys(BEHAVIOURS) as Fault[];

/** Answers take a while, so that the latency chart has something to show. */
const PACE = { latency: { medianMs: 150, sigma: 0.35 } };
const SAMPLE = { route: 'default', message: 'What does a seawall do?' };
const SAMPLES_A_SECOND = 8;
const SEND_FOR_MS = 2000;

/** The simulated providers of `seawall dev`, and traffic to watch them with. */
@Injectable()
export class Simulation {
  /** By provider. Empty without a simulator. */
  readonly faults: Map<string, Fault>;
  private sending = false;
  private sendUntil = 0;

  constructor(
    private readonly gateway: OpsContext,
    private readonly playground: Playground,
  ) {
    this.faults = new Map(gateway.simulator?.providers.map((provider) => [provider, 'none']));
    for (const provider of this.faults.keys()) this.setFault(provider, 'none');
  }

  setFault(provider: string, fault: Fault): void {
    const simulator = this.simulator();
    if (!this.faults.has(provider)) {
      throw new GatewayError('not_found', 'The simulator has no such provider.');
    }
    simulator.script(provider, { ...PACE, ...BEHAVIOURS[fault] });
    this.faults.set(provider, fault);
  }

  /**
   * Sends requests for a little longer. The page asks every second, so the traffic ends when the
   * page closes, and several pages make no more of it than one.
   */
  keepSending(): void {
    this.simulator();
    this.sendUntil = performance.now() + SEND_FOR_MS;
    if (!this.sending) void this.send();
  }

  private async send(): Promise<void> {
    this.sending = true;
    while (performance.now() < this.sendUntil) {
      // A sample's failure shows in the charts, so it is ignored here.
      this.playground
        .ask(SAMPLE)
        .then(({ body }) => body.dump())
        .catch(() => undefined);
      await sleep(1000 / SAMPLES_A_SECOND);
    }
    this.sending = false;
  }

  private simulator(): SimulatorControls {
    if (this.gateway.simulator) return this.gateway.simulator;
    throw new GatewayError('not_found', 'Only `seawall dev` with no provider has a simulator.');
  }
}
