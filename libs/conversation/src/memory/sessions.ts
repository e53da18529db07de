import { Injectable } from '@nestjs/common';
import type { MemorySettings, Model } from '#config';
import { GatewayError, invalidRequest, textOf, type Message } from '#core';
import { Keys } from '#redis';
import { decodeEntry, encodeEntry, idOf, withoutImages } from './entry.js';
import { Recollection } from './recollection.js';
import { SessionStore } from './session.store.js';
import { newestWithin, turnsOf } from './turns.js';

const LONGEST_SESSION_ID = 256;

export interface SessionKey {
  readonly callerId: string;
  readonly routeId: string;
  readonly sessionId: string;
}

export type Transcript = readonly {
  readonly role: Message['role'];
  readonly content: string;
  readonly toolCalls?: readonly { id: string; name: string; arguments: string }[];
  readonly toolCallId?: string;
}[];

export function checkSessionId(sessionId: string): void {
  if (sessionId !== '' && sessionId.length <= LONGEST_SESSION_ID) return;
  throw invalidRequest(`A session id takes 1 to ${LONGEST_SESSION_ID} characters.`, 'sessionId');
}

/** Conversations, each of which belongs to one caller on one route. */
@Injectable()
export class Sessions {
  constructor(
    private readonly store: SessionStore,
    private readonly keys: Keys,
  ) {}

  /** One round trip. Undefined when the store cannot be reached. */
  async recall(
    key: SessionKey,
    incoming: readonly Message[],
    settings: MemorySettings,
  ): Promise<Recollection | undefined> {
    const stored = await this.store.load(this.nameOf(key));
    return stored && new Recollection(stored.map(decodeEntry), incoming, settings);
  }

  /** False when the messages could not be kept. */
  async remember(
    key: SessionKey,
    earlier: Recollection,
    { model, messages }: { model: Model; messages: readonly Message[] },
    { maxBytes, ttlMs }: MemorySettings,
  ): Promise<boolean> {
    let text = encodeEntry(model.id, messages);
    if (Buffer.byteLength(text) > maxBytes) text = encodeEntry(model.id, withoutImages(messages));
    const entry = { id: idOf(text), model: model.id, messages, bytes: Buffer.byteLength(text) };
    if (entry.bytes > maxBytes) return false;
    const dropIds = earlier.outdatedBy(entry, model).map(({ id }) => id);
    return (await this.store.append(this.nameOf(key), text, dropIds, ttlMs)) !== undefined;
  }

  /** Of the first of `keys` that has a session. */
  async transcript(
    keys: readonly SessionKey[],
    settings: MemorySettings,
  ): Promise<Transcript | undefined> {
    const sessions = await Promise.all(keys.map((key) => this.store.load(this.nameOf(key))));
    const stored = reached(sessions).find((entries) => entries.length > 0);
    const turns = stored && newestWithin(turnsOf(stored.map(decodeEntry)), settings);
    return turns?.flatMap((turn) => turn.messages).map(lineOf);
  }

  /** False if none of `keys` had a session. */
  async delete(keys: readonly SessionKey[]): Promise<boolean> {
    const counts = await Promise.all(keys.map((key) => this.store.delete(this.nameOf(key))));
    return reached(counts).some((count) => count > 0);
  }

  private nameOf({ callerId, routeId, sessionId }: SessionKey): string {
    return this.keys.session(callerId, routeId, sessionId);
  }
}

function reached<T>(replies: readonly (T | undefined)[]): T[] {
  const answered = replies.filter((reply) => reply !== undefined);
  if (answered.length === replies.length) return answered;
  throw new GatewayError('overloaded', 'Sessions cannot be reached while Redis is down.', {
    retryAfterMs: 1000,
  });
}

function lineOf(message: Message): Transcript[number] {
  const calls =
    message.role === 'assistant' ? message.parts.filter((part) => part.type === 'tool_call') : [];
  return {
    role: message.role,
    content: textOf(message.parts),
    toolCalls:
      calls.length > 0
        ? calls.map((call) => ({ id: call.id, name: call.name, arguments: call.arguments }))
        : undefined,
    toolCallId: message.role === 'tool' ? message.callId : undefined,
  };
}
