import type { Failure } from '../vendor.js';

export const errorBody = ({ message, type, param, code }: Failure) => ({
  error: { message, type, param: param ?? null, code: code ?? null },
});
