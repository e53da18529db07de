import type { Config } from '#config';
import type { Holder } from './caller.js';

/**
 * A key may hold this much of the room that the other keys leave, and one of its users this much of
 * what its other users leave of that. So the busy can use most of the room, and nobody all of it.
 */
export const SHARE = 2 / 3;

/** A key's share of stored conversations is smaller, since that room comes back only as they expire. */
export const STORAGE_SHARE = 1 / 2;

/** A gateway's only key need leave nothing for others. */
export function keyShareOf({ auth }: Config, share = SHARE): number {
  return auth.keys.length <= 1 && !auth.jwt && !auth.hasStoredKeys ? 1 : share;
}

/** A caller with no user of its own has only its key's share. */
export function isUser({ userId, credentialId }: Holder): boolean {
  return userId !== credentialId;
}

/** Who holds how much of something that all callers share. */
export class Shares {
  total = 0;
  private readonly byKey = new Map<string, number>();
  private readonly byUser = new Map<string, number>();

  heldByKey({ credentialId }: Holder): number {
    return this.byKey.get(credentialId) ?? 0;
  }

  /** How much more the holder may take. */
  roomFor(holder: Holder, capacity: number, keyShare: number): number {
    const ofKey = this.heldByKey(holder);
    const keyRoom = keyShare * (capacity - this.total + ofKey) - ofKey;
    if (!isUser(holder)) return keyRoom;
    const ofUser = this.byUser.get(holder.id) ?? 0;
    return Math.min(keyRoom, SHARE * (keyRoom + ofUser) - ofUser);
  }

  /** A negative amount hands that much back. */
  add(holder: Holder, amount: number): void {
    this.total += amount;
    addTo(this.byKey, holder.credentialId, amount);
    if (isUser(holder)) addTo(this.byUser, holder.id, amount);
  }
}

function addTo(amounts: Map<string, number>, name: string, amount: number): void {
  const sum = (amounts.get(name) ?? 0) + amount;
  if (sum > 0) amounts.set(name, sum);
  else amounts.delete(name);
}
