import type { Meter } from '../meter.js';
import type { Ticket } from '../ticket.js';

export interface StoreReply {
  readonly granted: boolean;
  /** One for each claim: after the charge if it was granted, else as they stand. */
  readonly levels: readonly number[];
  /**
   * For a flexible ticket, one for each claim. Granted: what it took, which for headroom includes its
   * budget's. Denied: for headroom, what running calls have been charged on its budget; else 0.
   */
  readonly amounts?: readonly number[];
}

export interface Charge {
  readonly meter: Meter;
  readonly amount: number;
}

/** The memory store answers at once. The Redis store answers later, or with undefined. */
type Reply<T> = T | Promise<T | undefined>;

export interface LimitStore {
  /** Charges every claim or none. `id` names the reservation, if the ticket holds anything. */
  admit(ticket: Ticket, id: string): Reply<StoreReply>;
  /**
   * Frees a reservation's slots, and replaces what it took with `charges`, one for each held claim.
   * Gives the new levels, with 0 for slots and headroom, or none if it was already settled.
   */
  settle(id: string, charges: readonly Charge[]): Reply<readonly number[]>;
}
