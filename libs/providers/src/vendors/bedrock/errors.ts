// The types are those of https://www.npmjs.com/package/@aws-sdk/client-bedrock-runtime
import type { ErrorKind, ProviderError } from '../../vendor.js';
import { classifyClaude } from '../anthropic/errors.js';

/** Inside a stream a type starts in lower case. */
const KINDS: readonly [RegExp, ErrorKind][] = [
  [/^(?:UnrecognizedClient|InvalidSignature|IncompleteSignature|ExpiredToken)/i, 'bad_key'],
  // The second comes as a 400.
  [/^(?:Throttling|ServiceQuotaExceeded)/i, 'rate_limit'],
  [/^(?:ServiceUnavailable|ModelNotReady)/i, 'overload'],
  [/^(?:InternalServer|ModelTimeout|ModelError|ModelStreamError)/i, 'server_error'],
  [/^ResourceNotFound/i, 'no_such_model'],
];

const FORWARDED = /^The model returned the following errors: /;
const BAD_KEY = /^(?:Authentication failed|Invalid API Key|Bearer Token has expired)/i;
const NO_MODEL =
  /^(?:The provided model identifier is invalid|Invocation of model ID|You don't have access to the model|This model version has reached the end of its life)/;
const TOO_LONG = /^(?:Input Tokens Exceeded|Too many input tokens)/;

export function classifyBedrock(error: ProviderError): ErrorKind {
  const { type, code, status } = error;
  const message = error.message.replace(FORWARDED, '');
  if (code.startsWith('malformed_')) return 'bad_output';
  if (message.startsWith('Too many tokens per day')) return 'daily_limit';
  if (status === 403 && BAD_KEY.test(message)) return 'bad_key';
  if (message.includes('INVALID_PAYMENT_INSTRUMENT')) return 'no_credit';
  if (NO_MODEL.test(message)) return 'no_such_model';
  if (TOO_LONG.test(message)) return 'context_length';
  const [, kind] = KINDS.find(([types]) => types.test(type)) ?? [];
  return (
    kind ?? classifyClaude({ ...error, message, status: /^Validation/i.test(type) ? 400 : status })
  );
}
