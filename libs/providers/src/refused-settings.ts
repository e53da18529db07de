import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Model } from '#config';
import { isConversation, type ModelRequest } from '#core';
import { REFUSED_ONCE } from '#protocol';

const NONE: ReadonlySet<string> = new Set();
const LESSONS = { max: 1000, ttl: 3_600_000 };

/** The settings that each model has refused, so that later requests need not be refused first. */
export class RefusedSettings {
  private readonly byModel = new WeakMap<Model, LRUCache<string, ReadonlySet<string>>>();

  of(model: Model, request: ModelRequest): ReadonlySet<string> {
    return this.byModel.get(model)?.get(circumstancesOf(request)) ?? NONE;
  }

  add(model: Model, request: ModelRequest, settings: readonly string[]): void {
    const lasting = settings.filter((setting) => !REFUSED_ONCE.includes(setting));
    if (lasting.length === 0) return;
    const known = this.byModel.getOrInsertComputed(model, () => new LRUCache(LESSONS));
    known.set(circumstancesOf(request), new Set([...this.of(model, request), ...lasting]));
  }
}

/**
 * A model may refuse one value of a setting, or refuse it only beside another. So what one request
 * has taught holds only for those with the very same settings.
 */
function circumstancesOf(request: ModelRequest): string {
  if (!isConversation(request)) return request.operation.name;
  const { dialect, stream, reasoning, sampling, stop, tools, maxTokens, body } = request;
  const settings = [
    [dialect, stream, reasoning, stop, body?.value.stream_options],
    [tools.length > 0, maxTokens !== undefined],
    { ...sampling, seed: sampling.seed !== undefined },
  ];
  return hash('sha1', JSON.stringify(settings), 'base64');
}
