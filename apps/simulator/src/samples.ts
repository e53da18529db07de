import { seededRandom, seedOf } from './random.js';

interface Schema {
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: unknown[];
  properties?: Record<string, unknown>;
  items?: unknown;
  minimum?: number;
}

/** A value that fits the common keywords of a JSON Schema. Each string in it is `word`. */
export function sampleOf(schema: unknown, word: string): unknown {
  const { type, properties, ...rest } = (schema ?? {}) as Schema;
  if (rest.const !== undefined) return rest.const;
  if (rest.enum) return rest.enum[0];
  if (rest.anyOf) return sampleOf(rest.anyOf[0], word);
  switch (Array.isArray(type) ? type[0] : type) {
    case 'string':
      return word;
    case 'integer':
    case 'number':
      return rest.minimum ?? 1;
    case 'boolean':
      return true;
    case 'null':
      return null;
    case 'array':
      return [sampleOf(rest.items, word)];
    default:
      return Object.fromEntries(
        Object.entries(properties ?? {}).map(([key, value]) => [key, sampleOf(value, word)]),
      );
  }
}

/** A unit vector that depends on the text alone. */
export function embeddingOf(text: string, dimensions = 64): Float32Array {
  const random = seededRandom(seedOf(text));
  const vector = Float32Array.from({ length: dimensions }, () => random() - 0.5);
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}
