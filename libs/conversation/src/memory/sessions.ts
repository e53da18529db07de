import { Injectable } from '@nestjs/common';
import type { Config, Model } from '#config';
import {
  invalidRequest,
  LimitCheck,
  sizeOfMessages,
  textOf,
  unavailable,
  type BufferShare,
  type Exchange,
  type Message,
} from '#core';
import { SMALL_VALUE_BYTES } from '#redis';
import { decodeEntry, encodeEntry, idOf, fileBytesOf, withoutFiles } from './entry.js';
import { SessionHistory } from './session-history.js';
import { SessionStore, type SessionKey } from './session.store.js';
import { newestWithin, turnsOf } from './turns.js';

const LONGEST_SESSION_ID = 256;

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
    private readonly limits: LimitCheck,
  ) {}

  /** Undefined when the store cannot be reached. It comes before admission, and so may throw a refusal. */
  async recall(
    key: SessionKey,
    incoming: readonly Message[],
    exchange: Exchange,
  ): Promise<SessionHistory | undefined> {
    const { config } = exchange;
    const beforeReading = (bytes: number) => {
      exchange.throwIfAborted();
      if (bytes > SMALL_VALUE_BYTES) this.limits.throwIfSpent(exchange);
      hold(exchange.bufferShare, bytes);
    };
    const stored = await this.store.load(key, { beforeReading, continues: true }, config);
    return stored && new SessionHistory(stored.map(decodeEntry), incoming, config.memory);
  }

  /** False when the messages could not be kept. The session is then left as it was. */
  async remember(
    key: SessionKey,
    earlier: SessionHistory,
    { model, messages }: { model: Model; messages: readonly Message[] },
    config: Config,
  ): Promise<boolean> {
    const { maxBytes } = config.memory;
    const lean = withoutFiles(messages);
    // No need to write out megabytes to find that they will not fit.
    if (sizeOfMessages(lean).bytes > maxBytes) return false;
    for (const version of fileBytesOf(messages) < maxBytes ? [messages, lean] : [lean]) {
      const text = encodeEntry(model.id, version);
      const entry = { id: idOf(text), model: model.id, messages, bytes: Buffer.byteLength(text) };
      const kept = earlier.keptWith(entry, model);
      if (!kept.has(entry)) continue;
      const dropIds = earlier.entries.filter((old) => !kept.has(old)).map(({ id }) => id);
      const bytes = [...kept].reduce((sum, each) => sum + each.bytes, 0);
      return this.store.append(key, { entry: text, dropIds, bytes }, config);
    }
    return false;
  }

  /** Of the first of `keys` that has a session. */
  async transcript(
    keys: readonly SessionKey[],
    bufferShare: BufferShare,
    config: Config,
  ): Promise<Transcript | undefined> {
    const options = {
      beforeReading: (bytes: number) => hold(bufferShare, bytes),
      continues: false,
    };
    const sessions = await Promise.all(keys.map((key) => this.store.load(key, options, config)));
    const stored = reached(sessions).find((entries) => entries.length > 0);
    const turns = stored && newestWithin(turnsOf(stored.map(decodeEntry)), config.memory);
    return turns?.flatMap((turn) => turn.messages).map(lineOf);
  }

  /** False if none of `keys` had a session. */
  async delete(keys: readonly SessionKey[]): Promise<boolean> {
    const counts = await Promise.all(keys.map((key) => this.store.delete(key)));
    return reached(counts).some((count) => count > 0);
  }
}

/** A session is in memory twice: as messages, and in the body that is made of them. */
function hold(bufferShare: BufferShare, sessionBytes: number): void {
  bufferShare.takeOrThrow(2 * sessionBytes);
}

function reached<T>(replies: readonly (T | undefined)[]): T[] {
  const answered = replies.filter((reply) => reply !== undefined);
  if (answered.length === replies.length) return answered;
  throw unavailable('Sessions cannot be reached while Redis is down.');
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
