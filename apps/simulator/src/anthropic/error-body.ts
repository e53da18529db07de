import type { Failure } from '../vendor.js';

export const errorBody = ({ type, message }: Failure) => ({
  type: 'error',
  error: { type, message },
  request_id: 'req_simulated',
});
