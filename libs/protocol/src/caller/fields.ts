import { invalidRequest, isText, type GatewayError, type JsonObject, type Text } from '#core';
import { isList, isObject, isPresent } from '../json/json-values.js';

/**
 * Strict readers for one object of a request. Null counts as absent. An error names the field's
 * path and never quotes its value.
 */
export class Fields {
  constructor(
    readonly value: JsonObject,
    private readonly parent?: Fields,
    private readonly key = '',
    private readonly index?: number,
  ) {}

  has(key: string): boolean {
    return isPresent(this.value[key]);
  }

  /** A string that is only passed on, and so is not decoded if it is long. */
  text(key: string): Text {
    const value = this.value[key];
    if (!isText(value)) throw this.invalid(key, 'a string');
    return value;
  }

  nonEmptyText(key: string): Text {
    const value = this.value[key];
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
    const option = options.find((candidate) => candidate === this.value[key]);
    if (option === undefined) throw this.invalid(key, `one of: ${options.join(', ')}`);
    return option;
  }

  optionalBoolean(key: string): boolean | undefined {
    const value = this.value[key] ?? undefined;
    if (value === undefined || typeof value === 'boolean') return value;
    throw this.invalid(key, 'true or false');
  }

  optionalNumber(key: string, min = -Infinity, max = Infinity): number | undefined {
    const value = this.value[key] ?? undefined;
    if (value === undefined) return undefined;
    if (typeof value !== 'number' || !Number.isFinite(value)) throw this.invalid(key, 'a number');
    if (value < min || value > max) throw this.invalid(key, `a number from ${min} to ${max}`);
    return value;
  }

  optionalCount(key: string, max: number): number | undefined {
    const value = this.value[key] ?? undefined;
    if (value === undefined) return undefined;
    if (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= max) {
      return value;
    }
    throw this.invalid(key, `a whole number from 1 to ${max}`);
  }

  object(key: string): Fields {
    const value = this.value[key];
    if (!isObject(value)) throw this.invalid(key, 'an object');
    return new Fields(value, this, key);
  }

  optionalObject(key: string): Fields | undefined {
    return this.has(key) ? this.object(key) : undefined;
  }

  objects(key: string, expected = 'a list'): Fields[] {
    const value = this.value[key];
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
    const value = this.value[key] ?? [];
    if (typeof value === 'string') return [value];
    if (isList(value) && value.every((item) => typeof item === 'string')) return value;
    throw this.invalid(key, 'a list of strings');
  }

  invalid(key: string, expected: string): GatewayError {
    const path = this.pathTo(key);
    const problem = this.value[key] === undefined && !key.endsWith(']') ? 'is required and ' : '';
    return invalidRequest(`\`${path}\` ${problem}must be ${expected}.`, path);
  }

  private pathTo(key: string): string {
    if (!this.parent) return key;
    const item = this.index === undefined ? '' : `[${this.index}]`;
    return `${this.parent.pathTo(this.key)}${item}.${key}`;
  }
}
