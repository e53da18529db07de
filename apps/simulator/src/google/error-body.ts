import type { Failure } from '../vendor.js';

const TYPES = 'type.googleapis.com/google.rpc';

export function errorBody({ status, type, message, detail, retryAfterMs }: Failure): object {
  const details = [
    ...(detail
      ? [{ '@type': `${TYPES}.ErrorInfo`, reason: detail, domain: 'googleapis.com' }]
      : []),
    ...(retryAfterMs
      ? [{ '@type': `${TYPES}.RetryInfo`, retryDelay: `${retryAfterMs / 1000}s` }]
      : []),
  ];
  return {
    error: {
      code: status,
      message,
      status: type,
      details: details.length > 0 ? details : undefined,
    },
  };
}
