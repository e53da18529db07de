import { Injectable } from '@nestjs/common';
import type { Exchange } from '#core';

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

  has(exchange: Exchange): boolean {
    return this.exchanges.has(exchange);
  }

  all(): Exchange[] {
    return [...this.exchanges];
  }
}
