// Servers differ in how they number, name and divide a reply's tool calls.
// https://github.com/openai/openai-python/issues/2806, https://github.com/NousResearch/hermes-agent/pull/45164
import type { JsonObject } from '#core';
import { makeId } from '../ids.js';
import { asObject, asText, isObject } from '../json/json-values.js';
import { toolName, UnreadableReply } from '../stream/reply-parser.js';

/** Arguments that come ahead of their call's name are kept up to this length. */
const MOST_UNNAMED_LENGTH = 2 ** 20;

export interface Call {
  readonly id: string;
  readonly name: string;
  /** Its place among the calls. Unset for a call that has no neutral form. */
  readonly index?: number;
  readonly isCustom: boolean;
}

/** What one entry of `tool_calls` adds to the reply. */
export interface CallPiece {
  readonly call: Call;
  readonly opens: boolean;
  /** The call whose slot this one has taken. */
  readonly replaces?: Call;
  /** The entry's `function` or `custom`. */
  readonly called: JsonObject;
  /** More of the arguments, with any that came ahead of the name. */
  readonly json: string;
}

/** Tells which call each entry belongs to. A slot is a choice, and the server's index within it. */
export class ChatCalls {
  /** How many have a neutral form. */
  count = 0;
  readonly bySlot = new Map<string, Call>();
  private readonly unnamed = new Map<string, { readonly id?: string; readonly json: string }>();

  get awaitsName(): boolean {
    return this.unnamed.size > 0;
  }

  /** Undefined while the call has no name, which may come later: https://github.com/vercel/ai/issues/16507 */
  take(slot: string, wire: JsonObject, isNeutral: boolean): CallPiece | undefined {
    const called = asObject(wire.custom ?? wire.function);
    const early = this.unnamed.get(slot);
    const id = asText(wire.id) ?? early?.id;
    const given = called.arguments;
    const json =
      (early?.json ?? '') + (isObject(given) ? JSON.stringify(given) : (asText(given) ?? ''));
    const known = this.bySlot.get(slot);
    const isNamed = (called.name ?? '') !== '';
    if (!known && !isNamed) {
      if (json.length > MOST_UNNAMED_LENGTH) throw new UnreadableReply();
      if (id !== undefined || json !== '') this.unnamed.set(slot, { id, json });
      return undefined;
    }
    this.unnamed.delete(slot);
    // Some servers put every call in one slot, and only a new id with a name tells them apart.
    if (known && !(isNamed && id !== undefined && id !== known.id)) {
      if (isNamed && called.name !== known.name) throw new UnreadableReply();
      return { call: known, opens: false, called, json };
    }
    const call = {
      id: id ?? makeId('call_'),
      name: toolName(called.name),
      index: isNeutral ? this.count++ : undefined,
      isCustom: isObject(wire.custom),
    };
    this.bySlot.set(slot, call);
    return { call, opens: true, replaces: known, called, json };
  }
}
