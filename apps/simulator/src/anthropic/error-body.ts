import type { Failure } from '../vendor.js';

export const errorBody = ({ type, message, detail }: Failure) => ({
  type: 'error',
  error: { type, message, details: detail && { error_code: detail } },
  request_id: 'req_simulated',
});
