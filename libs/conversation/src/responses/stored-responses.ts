import { Injectable } from '@nestjs/common';
import type { Config } from '#config';
import {
  GatewayError,
  LimitCheck,
  type BufferShare,
  type Caller,
  type ChatRequest,
  type Exchange,
  type JsonObject,
  type Outcome,
  type StoredReferences,
} from '#core';
import { isMadeUpId, NO_ISSUER, type IssuedItem } from '#protocol';
import { hasSeveralIssuers, idsToLookUp, recall } from './recall.js';
import { cutIntoRuns, outputOf, recordName, recordValue, type StoredRecord } from './records.js';
import { ownerOf, ResponseReader, unreachable } from './response-reader.js';
import { ResponseStore } from './response.store.js';

/** Of text. No model's window holds as much. */
const LARGEST_CONVERSATION_BYTES = 16 * 2 ** 20;

/** Keeps answers for the APIs whose callers refer to them by id, so that any model can carry on from them. */
@Injectable()
export class StoredResponses {
  constructor(
    private readonly store: ResponseStore,
    private readonly limits: LimitCheck,
  ) {}

  /** Gives the request's whole input, if all of that is known. It comes before admission, and so may throw a refusal. */
  async recall(
    exchange: Exchange,
    references: StoredReferences,
  ): Promise<IssuedItem[] | undefined> {
    const { caller, bufferShare, config, route, request } = exchange;
    // An answer of one route may be referred to on another.
    const ids = storesAny(config) ? idsToLookUp(references, route) : [];
    if (ids.length > 0) this.limits.throwIfSpent(exchange);
    const reader = new ResponseReader(this.store, caller, bufferShare);
    return recall(exchange, request as ChatRequest, references, await reader.records(ids), reader);
  }

  /** `reply` gives the response as the caller gets it. */
  async remember(
    exchange: Exchange,
    { stores }: StoredReferences,
    input: readonly IssuedItem[] | undefined,
    outcome: Outcome,
    reply: () => string,
  ): Promise<void> {
    const { caller, config, route } = exchange;
    const { model, resumed, answer } = outcome;
    const mayBeEncrypted =
      answer.native.length > 0 || answer.parts.some(({ type }) => type === 'reasoning');
    if (!route.storeResponses || !(stores || (mayBeEncrypted && hasSeveralIssuers(route)))) return;

    const response = JSON.parse(reply()) as JsonObject;
    if (typeof response.id !== 'string') return;
    const issuer = resumed || isMadeUpId(response.id) ? undefined : model?.provider.id;
    const known = { owner: ownerOf(caller), issuer: issuer ?? NO_ISSUER };
    const items = itemsOf(response);
    if (!stores) {
      // No text is kept, but only who can read what is encrypted.
      const [first, ...rest] = items
        .filter(({ id, item }) => item.encrypted_content && !isMadeUpId(id))
        .map(({ id }) => recordValue(id, known));
      if (first) await this.store.write([first, ...rest], caller, config);
      return;
    }
    const stored = input && (await this.keepRuns(input, exchange));
    const isWritten = await this.store.write(
      [
        recordValue(response.id, { ...known, response, input: stored }),
        ...items.map(({ id, item }) => recordValue(id, { ...known, item })),
      ],
      caller,
      config,
    );
    if (!isWritten || (input && !stored)) exchange.conversation.memoryLost = true;
  }

  async read(id: string, caller: Caller, bufferShare: BufferShare): Promise<JsonObject> {
    const reader = new ResponseReader(this.store, caller, bufferShare);
    const response = (await reader.records([id])).get(id)?.response;
    if (response) return response;
    throw reader.failed
      ? unreachable()
      : new GatewayError('not_found', 'You have no stored response with this id.');
  }

  /** The provider still has its copy, so each id keeps a record that leads nowhere. */
  async delete(
    id: string,
    caller: Caller,
    bufferShare: BufferShare,
    config: Config,
  ): Promise<void> {
    const itemIds = itemsOf(await this.read(id, caller, bufferShare)).map((item) => item.id);
    if (!(await this.store.delete([recordName(id), ...itemIds.map(recordName)], caller))) {
      throw unreachable();
    }
    const emptied = (each: string) =>
      recordValue(each, { owner: ownerOf(caller), issuer: NO_ISSUER });
    await this.store.write([emptied(id), ...itemIds.map(emptied)], caller, config);
  }

  private async keepRuns(
    input: readonly IssuedItem[],
    { caller, config, demand }: Exchange,
  ): Promise<StoredRecord['input']> {
    if (demand.prompt.bytes > LARGEST_CONVERSATION_BYTES) return undefined;
    const { runs, rest } = cutIntoRuns(input, ownerOf(caller));
    const kept = await Promise.all(runs.map((run) => this.store.keep(run, caller, config)));
    return kept.every(Boolean) ? { runs: runs.map(({ name }) => name), rest } : undefined;
  }
}

function itemsOf(response: JsonObject): { id: string; item: JsonObject }[] {
  return outputOf(response).flatMap((item) =>
    typeof item.id === 'string' ? { id: item.id, item } : [],
  );
}

function storesAny({ routes }: Config): boolean {
  for (const { storeResponses } of routes.values()) if (storeResponses) return true;
  return false;
}
