import { hash } from 'node:crypto';

/** Stands in for a provider's signature: anyone can make one, but no edit keeps it valid. */
export const sign = (...parts: string[]): string => hash('sha256', JSON.stringify(parts), 'base64');
