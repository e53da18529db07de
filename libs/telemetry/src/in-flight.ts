import { Injectable } from '@nestjs/common';
import type { Exchange } from '#core';

/**
 * The requests that this replica is working on. Not a Set: each table that a busy Set outgrows keeps
 * its entries and points to the next, and V8 then carries every finished request into the old heap.
 */
@Injectable()
export class InFlight {
  private readonly places: (Exchange | undefined)[] = [];
  private readonly vacant: number[] = [];

  get size(): number {
    return this.places.length - this.vacant.length;
  }

  /** Gives the place to hand back to `remove`. */
  add(exchange: Exchange): number {
    const place = this.vacant.pop() ?? this.places.length;
    this.places[place] = exchange;
    return place;
  }

  remove(place: number): void {
    this.places[place] = undefined;
    this.vacant.push(place);
  }

  all(): Exchange[] {
    return this.places.filter((exchange) => exchange !== undefined);
  }
}
