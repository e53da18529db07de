import { invalidRequest, isText, type GatewayError, type JsonObject, type Text } from '#core';
import { isList, isObject, isPresent } from '../json/json-values.js';

/** Every name that we read is of these characters alone. */
const PLAIN_NAME = /^[a-z\d_]*$/;
/** Nearly all of a long conversation's names, which need no test. */
const USUAL_NAMES = new Set([
  ...['role', 'content', 'type', 'text', 'id', 'name', 'input', 'output', 'arguments', 'function'],
  ...['call_id', 'tool_calls', 'tool_call_id', 'tool_use_id'],
]);
/** No provider takes more than a few dozen stop sequences. */
const MOST_STRINGS = 1000;

/**
 * Strict readers for one object of a request. Null counts as absent. An error names the field's
 * path and never quotes its value.
 */
export class Fields {
  /** The members whose names are not plain, by their names in lower case. Null where there is none. */
  private variants?: Map<string, string> | null;

  constructor(
    readonly value: JsonObject,
    private readonly parent?: Fields,
    private readonly key = '',
    private readonly index?: number,
  ) {}

  /** Go's JSON parser, for one, ignores letter case, so a provider may obey `Model` where we checked `model`. */
  get(key: string): unknown {
    if (this.variants === undefined) this.variants = variantsIn(this.value);
    const variant = this.variants?.get(key);
    if (variant === undefined) return this.value[key];
    const path = this.pathTo(variant);
    throw invalidRequest(`\`${path}\` must be written \`${key}\`, in lower case.`, path);
  }

  has(key: string): boolean {
    return isPresent(this.get(key));
  }

  /** A string that is only passed on, and so is not decoded if it is long. */
  text(key: string): Text {
    const value = this.get(key);
    if (!isText(value)) throw this.invalid(key, 'a string');
    return value;
  }

  nonEmptyText(key: string): Text {
    const value = this.get(key);
    if (!isText(value) || value === '') throw this.invalid(key, 'a non-empty string');
    return value;
  }

  optionalText(key: string): Text | undefined {
    return this.has(key) ? this.text(key) : undefined;
  }

  string(key: string): string {
    return String(this.text(key));
  }

  name(key: string): string {
    return String(this.nonEmptyText(key));
  }

  optionalString(key: string): string | undefined {
    return this.has(key) ? this.string(key) : undefined;
  }

  oneOf<const Option extends string>(key: string, options: readonly Option[]): Option {
    const value = this.get(key);
    const option = options.find((candidate) => candidate === value);
    if (option === undefined) throw this.invalid(key, `one of: ${options.join(', ')}`);
    return option;
  }

  optionalBoolean(key: string): boolean | undefined {
    const value = this.get(key) ?? undefined;
    if (value === undefined || typeof value === 'boolean') return value;
    throw this.invalid(key, 'true or false');
  }

  optionalNumber(key: string, min = -Infinity, max = Infinity): number | undefined {
    const value = this.get(key) ?? undefined;
    if (value === undefined) return undefined;
    if (typeof value !== 'number' || !Number.isFinite(value)) throw this.invalid(key, 'a number');
    if (value < min || value > max) throw this.invalid(key, `a number from ${min} to ${max}`);
    return value;
  }

  optionalCount(key: string, max: number): number | undefined {
    const value = this.get(key) ?? undefined;
    if (value === undefined) return undefined;
    if (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= max) {
      return value;
    }
    throw this.invalid(key, `a whole number from 1 to ${max}`);
  }

  object(key: string): Fields {
    const value = this.get(key);
    if (!isObject(value)) throw this.invalid(key, 'an object');
    return new Fields(value, this, key);
  }

  optionalObject(key: string): Fields | undefined {
    return this.has(key) ? this.object(key) : undefined;
  }

  objects(key: string, expected = 'a list'): Fields[] {
    const value = this.get(key);
    if (!isList(value)) throw this.invalid(key, expected);
    return value.map((item, index) => {
      if (!isObject(item)) throw this.invalid(`${key}[${index}]`, 'an object');
      return new Fields(item, this, key, index);
    });
  }

  optionalObjects(key: string): Fields[] {
    return this.has(key) ? this.objects(key) : [];
  }

  nonEmptyObjects(key: string, expected = 'a list of at least one message'): Fields[] {
    const items = this.objects(key, expected);
    if (items.length === 0) throw this.invalid(key, expected);
    return items;
  }

  /** One string or a list of them. */
  optionalStrings(key: string): readonly string[] {
    const value = this.get(key) ?? [];
    if (typeof value === 'string') return [value];
    if (!isList(value) || !value.every((item) => typeof item === 'string')) {
      throw this.invalid(key, 'a list of strings');
    }
    if (value.length <= MOST_STRINGS) return value;
    throw this.invalid(key, `a list of at most ${MOST_STRINGS} strings`);
  }

  invalid(key: string, expected: string): GatewayError {
    const path = this.pathTo(key);
    const problem = this.get(key) === undefined && !key.endsWith(']') ? 'is required and ' : '';
    return invalidRequest(`\`${path}\` ${problem}must be ${expected}.`, path);
  }

  private pathTo(key: string): string {
    if (!this.parent) return key;
    const item = this.index === undefined ? '' : `[${this.index}]`;
    return `${this.parent.pathTo(this.key)}${item}.${key}`;
  }
}

function variantsIn(object: JsonObject): Map<string, string> | null {
  let variants: Map<string, string> | null = null;
  for (const name in object) {
    // Through upper case, which is how the long s and the dotless i come to equal s and i.
    if (!USUAL_NAMES.has(name) && !PLAIN_NAME.test(name)) {
      (variants ??= new Map()).set(name.toUpperCase().toLowerCase(), name);
    }
  }
  return variants;
}
