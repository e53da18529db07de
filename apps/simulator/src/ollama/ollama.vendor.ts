import type { Vendor } from '../vendor.js';
import { chatEndpoint } from './chat.endpoint.js';
import { embedEndpoint } from './embed.endpoint.js';

export const ollama: Vendor = {
  basePath: '',
  endpoints: new Map([
    ['/api/chat', chatEndpoint],
    ['/api/embed', embedEndpoint],
  ]),
  errorBody: ({ message }) => ({ error: message }),
  failures: {
    bad_request: { status: 400, message: 'invalid request' },
    rate_limit: { status: 429, message: 'too many requests' },
    server_error: { status: 500, message: 'the model runner has stopped' },
    overloaded: { status: 503, message: 'server busy, maximum pending requests exceeded' },
    context_too_long: { status: 400, message: 'the input length exceeds the context length' },
    out_of_credit: { status: 402, message: 'payment required' },
    wrong_key: { status: 401, message: 'unauthorized' },
    model_not_found: { status: 404, message: 'model not found' },
  },
};
