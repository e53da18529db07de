import type { RE2JS } from 're2js';

export const GUARDED_KINDS = [
  'api_key',
  'private_key',
  'card',
  'email',
  'phone',
  'iban',
  'ssn',
] as const;

export type GuardedKind = (typeof GUARDED_KINDS)[number];

export interface PatternGuard {
  readonly name: string;
  readonly find: readonly (GuardedKind | RE2JS)[];
  readonly action: 'mask' | 'block';
}

/** Asks a service of the operator's. */
export interface ServiceGuard {
  readonly name: string;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
}

export type Guard = PatternGuard | ServiceGuard;
