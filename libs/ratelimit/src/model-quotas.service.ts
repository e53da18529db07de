import { Injectable } from '@nestjs/common';
import type { Model } from '#config';
import type { Affordable, AttemptRecord, Exchange, Refusal } from '#core';
import { affordableWith } from './call-reservation.js';
import { Limiter } from './limiter.service.js';
import { Profiles } from './profiles.service.js';
import { claimsFor, Ticket } from './ticket.js';
import { usedBy } from './decision.js';
import { WaitingRoom } from './waiting-room.service.js';

export type Quota =
  | {
      readonly granted: true;
      /** The caps that the model's own limits put on the call. */
      readonly affordable?: Affordable;
      /** Undefined means that the call was never made. Only the first settling counts. */
      settle(record: AttemptRecord | undefined): void;
    }
  | {
      readonly granted: false;
      /** Infinity when the request can never fit the model's limits. */
      readonly retryAfterMs: number;
      readonly refusal: Refusal;
    };

const NOTHING_TO_SETTLE: Quota = { granted: true, settle: () => undefined };

/** A model's own limits: the provider's quota, and the model's bulkhead. */
@Injectable()
export class ModelQuotas {
  constructor(
    private readonly profiles: Profiles,
    private readonly limiter: Limiter,
    private readonly room: WaitingRoom,
  ) {}

  /** For one attempt. With `wait`, it rejects with the abort reason if the exchange ends first. */
  async acquire(exchange: Exchange, model: Model, options: { wait: boolean }): Promise<Quota> {
    const profile = this.profiles.ofCaller(exchange);
    const meterSet = this.profiles.ofModel(model, profile.priority, exchange.config);
    const ticket = meterSet.ticket ?? new Ticket(claimsFor(meterSet.meters, exchange, [model]));
    if (ticket.claims.length === 0) return NOTHING_TO_SETTLE;

    const decision = await (options.wait
      ? this.room.admit(ticket, exchange, profile)
      : this.limiter.admit(ticket));
    if (!decision.granted) {
      const { meter, retryAfterMs } = decision;
      return { granted: false, retryAfterMs, refusal: { scope: 'model', limit: meter.limit } };
    }
    const { setAside } = decision;
    return {
      granted: true,
      affordable: setAside && affordableWith(setAside, exchange, [model], model),
      settle: (record) => decision.settle?.(usedBy(record ? [record] : [])),
    };
  }
}
