import { LRUCache } from 'lru-cache';
import type { Model } from '#config';
import type { ModelRequest } from '#core';

const NONE: ReadonlySet<string> = new Set();

/** The settings that each model has refused, so that later requests need not be refused first. */
export class RefusedSettings {
  private readonly byModel = new WeakMap<Model, LRUCache<string, ReadonlySet<string>>>();

  of(model: Model, request: ModelRequest): ReadonlySet<string> {
    return this.byModel.get(model)?.get(circumstancesOf(request)) ?? NONE;
  }

  add(model: Model, request: ModelRequest, settings: readonly string[]): void {
    const known = this.byModel.get(model) ?? new LRUCache({ max: 64, ttl: 3_600_000 });
    known.set(circumstancesOf(request), new Set([...this.of(model, request), ...settings]));
    this.byModel.set(model, known);
  }
}

/** A model may refuse a temperature only while it reasons, so what is learned holds only for the like. */
function circumstancesOf(request: ModelRequest): string {
  const reasoning = request.kind === 'embedding' ? undefined : request.reasoning;
  return `${request.dialect} ${String(reasoning?.enabled)} ${reasoning?.effort?.slice(0, 16) ?? ''}`;
}
