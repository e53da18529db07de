import type { ErrorCode, GatewayError } from '#core';

const TYPES: Record<ErrorCode, string> = {
  invalid_request: 'invalid_request_error',
  context_length_exceeded: 'invalid_request_error',
  unsupported: 'invalid_request_error',
  unauthorized: 'authentication_error',
  forbidden: 'permission_error',
  not_found: 'invalid_request_error',
  model_not_found: 'invalid_request_error',
  blocked: 'invalid_request_error',
  conflict: 'invalid_request_error',
  body_too_large: 'invalid_request_error',
  unsupported_media_type: 'invalid_request_error',
  upgrade_required: 'invalid_request_error',
  rate_limit_exceeded: 'rate_limit_error',
  insufficient_quota: 'insufficient_quota',
  caller_left: 'invalid_request_error',
  internal: 'server_error',
  too_many_tool_rounds: 'server_error',
  stream_interrupted: 'server_error',
  overloaded: 'server_error',
  no_model_available: 'server_error',
  timeout: 'server_error',
};

export function chatError({ code, message, details }: GatewayError) {
  return {
    message,
    type: TYPES[code],
    param: details.param ?? null,
    code: details.providerCode ?? (code === 'unauthorized' ? 'invalid_api_key' : code),
  };
}

export function encodeChatError(error: GatewayError): string {
  return JSON.stringify({ error: chatError(error) });
}
