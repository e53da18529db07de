import { createHash } from 'node:crypto';

/** Stands in for a provider's signature: anyone can make one, but no edit keeps it valid. */
export const sign = (...parts: string[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('base64');
