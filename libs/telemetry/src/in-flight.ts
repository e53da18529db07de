import { Injectable } from '@nestjs/common';
import type { Exchange, GatewayError } from '#core';

/** The requests that this replica is working on. */
@Injectable()
export class InFlight {
  private readonly exchanges = new Set<Exchange>();

  get size(): number {
    return this.exchanges.size;
  }

  add(exchange: Exchange): void {
    this.exchanges.add(exchange);
  }

  remove(exchange: Exchange): void {
    this.exchanges.delete(exchange);
  }

  abortAll(reason: GatewayError): void {
    for (const exchange of this.exchanges) exchange.abort(reason);
  }
}
