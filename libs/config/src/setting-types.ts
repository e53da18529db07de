// The kinds of value that a vendor's own settings may have.
import { word } from './values.js';

export { secret } from './secrets.js';
export { httpUrl } from './shapes.js';
export { duration, flag, oneOf, word } from './values.js';

/** It goes into a host's name. */
export const region = word
  .toLowerCase()
  .regex(/^[a-z][a-z\d-]*$/, 'Write a name such as us-east-1, or global.');
