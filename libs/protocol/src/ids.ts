import { randomUUID } from 'node:crypto';

/** Marks an id as ours, so that it is never shown to a provider as one of its own. */
const MADE_UP = /^[a-z]+[_-]sw0[0-9a-f]{24}$/;

export function makeId(prefix: string): string {
  const uuid = randomUUID();
  return `${prefix}sw0${uuid.slice(0, 8)}${uuid.slice(9, 13)}${uuid.slice(24)}`;
}

export function isMadeUpId(id: unknown): boolean {
  return typeof id === 'string' && MADE_UP.test(id);
}

export function unixSeconds(): number {
  return Math.floor(Date.now() / 1000);
}
