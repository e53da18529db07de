import { maxOutputOf, type Model } from '#config';
import type {
  Additions,
  ChatRequest,
  JsonBody,
  JsonObject,
  Message,
  Text,
  Sampling,
  Tool,
  ToolChoice,
} from '#core';
import type { CallTarget, Endpoint, ProviderCall, StreamReader } from '../codec.js';
import { spliceBody, stringifyBody } from '../json/json-splice.js';
import { asObject, reviseMember } from '../json/json-values.js';
import { withoutLoneSurrogates } from '../json/lone-surrogates.js';
import { SseReader } from '../stream/frame-readers.js';
import type { ReplyContext, ReplyParser } from '../stream/reply-parser.js';
import { ruleBehindBodyRefusal, saysCapIsTooLarge } from './body-refusals.js';
import { closingTurnOf } from './closing-turn.js';
import {
  functionNameOf,
  identitiesOf,
  offeredFunctions,
  withFunctionCalls,
} from './function-names.js';
import type { Quirks } from './quirks.js';
import { joinText } from './content.js';
import {
  AFFORDABLE_CAP,
  CALLERS_BODY,
  LARGE_CAP,
  LONE_SURROGATES,
  UNUSUAL_PARAMETERS,
} from './refusable.js';
import { fitTool } from './tool-parameters.js';
import { assertTranslatable, unsupported } from './unsupported.js';

/** Every dialect that has one of these settings spells it this way. */
const SAMPLING = [
  ['temperature', 'temperature'],
  ['top_p', 'topP'],
  ['top_k', 'topK'],
  ['seed', 'seed'],
  ['frequency_penalty', 'frequencyPenalty'],
  ['presence_penalty', 'presencePenalty'],
] as const satisfies readonly (readonly [string, keyof Sampling])[];

export type SamplingName = (typeof SAMPLING)[number][0];

/** A body's members by name. Undefined leaves one out. */
export type Members = Record<string, unknown>;

interface CallShape extends Pick<
  ProviderCall,
  'opensAtOnce' | 'hasCallersStreamOptions' | 'issuedState' | 'priceOptions' | 'ruleBehind'
> {
  readonly endpoint: Endpoint;
  readonly headers?: Readonly<Record<string, string>>;
  readonly Parser: new (context: ReplyContext) => ReplyParser;
  readonly Reader?: new (parser: ReplyParser) => StreamReader;
}

/** One request on its way to one model, with the decisions that all dialects make alike. */
export class CallDraft {
  readonly model: Model;
  readonly quirks: Quirks;
  readonly refused: ReadonlySet<string>;
  /** The caller's body, when the model speaks its dialect. */
  readonly original?: JsonBody;
  /** The whole body of a translation; in pass-through, only what differs from the caller's. */
  readonly members: Members;
  private dropped: string[] = [];

  constructor(
    readonly request: ChatRequest,
    readonly additions: Additions,
    private readonly target: CallTarget,
  ) {
    this.model = target.model;
    this.quirks = target.quirks;
    const [{ refuses }, learned] = [target.quirks, target.refusedSettings];
    this.refused = refuses && learned.size > 0 ? refuses.union(learned) : (refuses ?? learned);
    const passesThrough = request.dialect === target.dialect.name && !learned.has(CALLERS_BODY);
    this.original = passesThrough ? request.body : undefined;
    this.members = { model: target.quirks.omitsModel ? undefined : this.model.name };
    if (this.original) return;
    assertTranslatable(request);
    for (const name of request.leftOut ?? []) this.drop(name);
    for (const name of request.listUntranslated?.(request.body?.value ?? {}) ?? []) this.drop(name);
  }

  get tokenCap(): number | undefined {
    const { additions, request, model } = this;
    const cap = additions.maxTokens ?? request.maxTokens ?? this.affordableCap;
    if (cap === undefined) return undefined;
    return Math.min(cap, maxOutputOf(model) ?? cap, additions.affordable?.tokens ?? cap);
  }

  /** The cap to send. One that the model has refused as too large is noted as dropped. */
  takenCap(): number | undefined {
    if (!this.refused.has(LARGE_CAP)) return this.tokenCap;
    this.drop('max_tokens');
    return undefined;
  }

  get format(): ChatRequest['format'] {
    return this.additions.withoutFormat ? undefined : this.request.format;
  }

  /** For a translation. */
  functions(): Tool[] {
    return offeredFunctions(this.request.tools);
  }

  /** For a translation. A summary is asked for with the tools in place, so that the prompt cache hits. */
  get toolChoice(): ToolChoice | undefined {
    const { toolChoice, tools, compacts } = this.request;
    if (compacts) return 'none';
    if (typeof toolChoice !== 'object') return toolChoice;
    return {
      name: functionNameOf(tools.find(({ name }) => name === toolChoice.name) ?? toolChoice),
    };
  }

  private get loweredCap(): number | undefined {
    const { additions, request, model } = this;
    if (additions.affordable?.tokens === undefined) return undefined;
    const cap = this.tokenCap ?? Infinity;
    const wanted = additions.maxTokens ?? request.maxTokens ?? model.longestAnswer;
    return cap < Math.min(wanted, maxOutputOf(model) ?? wanted) ? cap : undefined;
  }

  /** Only a request with no cap of its own is given one. */
  private get affordableCap(): number | undefined {
    const isOpenEnded = (this.additions.maxTokens ?? this.request.maxTokens) === undefined;
    return isOpenEnded && !this.refused.has(AFFORDABLE_CAP)
      ? this.additions.affordable?.tokens
      : undefined;
  }

  /** What to go without if the cap is too large. On pass-through, a cap of the caller's is theirs to mend. */
  private get capRule(): string | undefined {
    if (this.affordableCap !== undefined) return AFFORDABLE_CAP;
    return this.original || this.tokenCap === undefined ? undefined : LARGE_CAP;
  }

  /** On pass-through: the client's own headers. */
  get clientHeaders(): ProviderCall['headers'] {
    const { headers, sessionHeaders } = this.request;
    if (!this.original) return undefined;
    return sessionHeaders ? { ...headers, ...sessionHeaders } : headers;
  }

  get forcesTool(): boolean {
    const { toolChoice, compacts } = this.request;
    if (compacts) return false;
    return toolChoice === 'required' || typeof toolChoice === 'object';
  }

  /** For a translation: the request's messages, with the additions in their places. */
  conversation(): readonly Message[] {
    const { messages } = this.request;
    const closing = closingTurnOf(this.request);
    const own = closing ? [...messages, closing] : messages;
    return this.withAdditions(own, (added) => added).map(withFunctionCalls);
  }

  /** For a translation: the text of the system messages that open the conversation, and the rest with any later one as the user's. */
  splitConversation(): { instructions: Text; turns: Message[] } {
    const messages = this.conversation();
    const firstOther = messages.findIndex(({ role }) => role !== 'system');
    // A system message that stands alone is the question.
    const split = Math.max(0, firstOther);
    const turns = messages
      .slice(split)
      .map((message): Message =>
        message.role === 'system' ? { ...message, role: 'user' } : message,
      );
    if (turns.at(-1)?.role === 'assistant') throw unsupported('assistant prefill');
    return {
      instructions: joinText(messages.slice(0, split).flatMap(({ parts }) => [...parts])),
      turns,
    };
  }

  /** The same for messages in any form, which `encode` gives to the additions. */
  withAdditions<Item>(
    items: readonly Item[],
    encode: (messages: readonly Message[]) => readonly Item[],
    { system, history = [], followUp = [] } = this.additions,
  ): readonly Item[] {
    if (!system && history.length === 0 && followUp.length === 0) return items;
    const firstOther = items.findIndex((item) => !isSystem(asObject(item)));
    const split = firstOther === -1 ? items.length : firstOther;
    return [
      ...(system ? encode([{ role: 'system', parts: [{ type: 'text', text: system }] }]) : []),
      ...items.slice(0, split),
      ...encode(history),
      ...items.slice(split),
      ...encode(followUp),
    ];
  }

  /** Sets the sampling settings that the model takes, and notes the rest as dropped. */
  setSampling(takes: (name: SamplingName, value: number) => boolean, into = this.members): void {
    for (const [name, key] of SAMPLING) {
      const added = name === 'temperature' ? this.additions.temperature : undefined;
      const value = added ?? this.request.sampling[key];
      if (value === undefined) continue;
      const isTaken = !this.refused.has(name) && takes(name, value);
      into[name] = isTaken ? value : undefined;
      if (!isTaken) this.drop(name);
    }
  }

  /** The stop sequences to send, given those of the request's that the model takes. */
  stopSequences(taken: readonly string[]): readonly string[] | undefined {
    if (taken.length < this.request.stop.length) {
      this.drop(this.request.stopName ?? 'stop');
    }
    return taken.length > 0 ? taken : undefined;
  }

  drop(setting: string): void {
    if (!this.dropped.includes(setting)) this.dropped.push(setting);
  }

  dropReasoning(): void {
    this.drop(this.request.reasoningName ?? 'reasoning_effort');
  }

  /** For a member of the caller's that this translation has after all. */
  keep(member: string): void {
    this.dropped = this.dropped.filter((name) => name !== member);
  }

  finish(shape: CallShape): ProviderCall {
    const { endpoint, headers, Parser, Reader = SseReader, ruleBehind } = shape;
    const { original, dropped, tokenCap = 0, capRule } = this;
    const passThrough = original !== undefined;
    const context: ReplyContext = {
      model: this.model,
      billed: this.quirks.billed,
      choices: this.request.choices,
      isTranslated: !passThrough,
      identities: passThrough ? undefined : identitiesOf(this.request.tools),
    };
    return {
      endpoint,
      body: this.writeBody(),
      headers,
      passThrough,
      callersBody: original?.value,
      dropped,
      opensAtOnce: shape.opensAtOnce,
      affordableCap: this.affordableCap,
      loweredCap: this.loweredCap,
      issuedState: shape.issuedState,
      priceOptions:
        passThrough && !this.quirks.cloud ? this.request.priceOptions : shape.priceOptions,
      ruleBehind: (reason, param = '') =>
        capRule && saysCapIsTooLarge(`${param} ${reason}`, tokenCap, capRule)
          ? capRule
          : (ruleBehindBodyRefusal(reason) ?? ruleBehind?.(reason)),
      hasCallersStreamOptions: shape.hasCallersStreamOptions,
      readAnswer: (body) => new Parser(context).answer(body, passThrough),
      createReader: () => new Reader(new Parser(context)),
    };
  }

  /** Not a closure of `finish`, whose others would then keep the whole translation for as long as the call lasts. */
  private writeBody(): ProviderCall['body'] {
    const { original, members, target, refused } = this;
    if (target.isDryRun) return '';
    if (refused.has(UNUSUAL_PARAMETERS)) {
      members.tools = reviseMember({ ...original?.value, ...members }, 'tools', fitTool).tools;
    }
    const body = original ? spliceBody(original, members) : stringifyBody(members);
    return refused.has(LONE_SURROGATES) ? withoutLoneSurrogates([body].flat()) : body;
  }
}

export function isSystem({ role }: JsonObject): boolean {
  return role === 'system' || role === 'developer';
}
