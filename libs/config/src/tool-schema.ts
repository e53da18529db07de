import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { HttpTool } from './config.js';

export const NO_PARAMETERS = { type: 'object', properties: {} };

/** Throws if `parameters` is not a JSON Schema. */
export function compileArgumentCheck(
  parameters: HttpTool['parameters'],
): HttpTool['checkArguments'] {
  const Validator = String(parameters.$schema).includes('2020') ? Ajv2020 : Ajv;
  const ajv = new Validator({ strict: false, validateFormats: false });
  const validate = ajv.compile(parameters);
  return (value) =>
    validate(value) ? undefined : ajv.errorsText(validate.errors, { dataVar: 'arguments' });
}
