import { hash } from 'node:crypto';
import type { JsonObject } from '#core';

/**
 * Gives one conversation's tool calls ids that a provider takes. The same conversation always gets
 * the same ids, so the provider's prompt cache still hits.
 */
export class CallIds {
  /** How many calls have had each id, and how many results. */
  private uses?: Map<string, { calls: number; results: number }>;

  /**
   * `unique`: the provider refuses an id used twice, as servers that count from 0 each turn do.
   * `length`: it takes only so many letters and digits.
   */
  constructor(
    private readonly valid: RegExp,
    private readonly unique = false,
    private readonly length?: number,
  ) {}

  ofCall(id: string): string {
    if (!this.unique) return this.fit(id);
    this.uses ??= new Map();
    return this.ofUse(id, this.uses.getOrInsert(id, { calls: 0, results: 0 }).calls++);
  }

  /** Calls that share an id get their results in order. */
  ofResult(id: string): string {
    const uses = this.uses?.get(id);
    return this.ofUse(id, uses ? Math.min(uses.results++, uses.calls - 1) : 0);
  }

  /** For an id inside a caller's own object, which stays the same object if the id fits. */
  repairCall(call: JsonObject, key: string): JsonObject {
    return withId(call, key, (id) => this.ofCall(id));
  }

  repairResult(result: JsonObject, key: string): JsonObject {
    return withId(result, key, (id) => this.ofResult(id));
  }

  private ofUse(id: string, earlierUses: number): string {
    return earlierUses === 0 ? this.fit(id) : this.digest(`${earlierUses}:${id}`);
  }

  private fit(id: string): string {
    return this.valid.test(id) ? id : this.digest(id);
  }

  private digest(text: string): string {
    if (this.length === undefined) return `call_${hash('sha256', text).slice(0, 24)}`;
    return hash('sha512', text, 'base64').replace(/\W/g, '').slice(0, this.length);
  }
}

function withId(owner: JsonObject, key: string, fit: (id: string) => string): JsonObject {
  const id = owner[key];
  const fitted = typeof id === 'string' ? fit(id) : id;
  return fitted === id ? owner : { ...owner, [key]: fitted };
}
