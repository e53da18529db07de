import type { AnswerEvent, ChatRequest, Citation, FinishReason, GatewayError, Usage } from '#core';
import { AnswerBuilder } from '../answer-builder.js';
import { encodeAnnotation, encodeToolCall } from './chat.messages.js';
import { encodeChatError } from './chat.error.js';
import type { Frame, StreamWriter } from '../codec.js';
import { makeId, unixSeconds } from '../ids.js';
import { asCount, asList, asObject, parseObject } from '../json/json-values.js';
import { SSE_COMMENT, sseEvent } from '../stream/sse.js';
import { encodeReasoningDetails } from './chat.reasoning-details.js';
import { encodeChatUsage } from './chat.usage.js';

const DONE = sseEvent('[DONE]');
const CREATED = /"created":\s*(\d+)/;
const DELTA_KEYS = { text: 'content', reasoning: 'reasoning_content', refusal: 'refusal' };

export class ChatWriter implements StreamWriter {
  /** What every chunk starts with, up to its choices. Empty until the stream opens. */
  private head = '';
  private deltaHead = '';
  private usage?: Usage;
  private owesUsage: boolean;
  private readonly wantsUsage: boolean;
  private callsWithoutArguments?: Set<number>;
  /** A custom tool's raw text is known only once its arguments are whole, so those calls wait for the finish. */
  private customCalls?: { readonly indexes: number[]; readonly builder: AnswerBuilder };
  /** These two wait for the finish as well, since an SDK keeps only the last delta of such a member. */
  private reasoning?: AnswerBuilder;
  private citations?: Citation[];
  private promptVerdict?: unknown;
  private finished = false;
  private ended = false;

  constructor(private readonly request: ChatRequest) {
    this.wantsUsage = asObject(request.body?.value.stream_options).include_usage === true;
    this.owesUsage = this.wantsUsage;
  }

  relay({ events, data, end }: Frame): string {
    // `end` writes it, once the answer is known to be whole and has its usage.
    if (end === 'marker') return '';
    if (this.head === '') {
      const opening = this.withPromptVerdict(data, events.length > 0);
      if (opening === undefined) return '';
      data = opening;
    }
    for (const event of events) {
      if (event.type === 'start' && this.head === '') {
        this.setHead(event.id, event.model, asCount(Number(CREATED.exec(data)?.[1])));
      } else if (event.type === 'finish') {
        this.finished = true;
      } else if (event.type === 'usage') {
        this.usage = event.usage;
        const { choices, usage } = asObject(parseObject(data));
        const isZero = event.usage.inputTokens + event.usage.outputTokens === 0;
        if (this.finished && usage && !isZero) this.owesUsage = false;
        if ((isZero || !this.wantsUsage) && asList(choices).length === 0) return '';
      }
    }
    return sseEvent(data);
  }

  write(event: AnswerEvent): string {
    if (this.head === '') {
      const start = event.type === 'start' ? event : undefined;
      this.setHead(start?.id, start?.model ?? this.request.route, unixSeconds());
      return this.chunk('{"role":"assistant","content":""}') + this.write(event);
    }
    switch (event.type) {
      case 'text':
      case 'reasoning':
      case 'refusal':
        if (event.type === 'reasoning') this.keepForLoop(event);
        return this.chunk(`{"${DELTA_KEYS[event.type]}":${JSON.stringify(event.text)}}`);
      case 'tool_call': {
        const { index, id, name, kind } = event;
        if (kind === 'custom') {
          this.customCalls ??= { indexes: [], builder: new AnswerBuilder() };
          this.customCalls.indexes.push(index);
          this.customCalls.builder.add(event);
          return '';
        }
        (this.callsWithoutArguments ??= new Set()).add(index);
        const call = { index, id, type: 'function', function: { name, arguments: '' } };
        return this.chunk(JSON.stringify({ tool_calls: [call] }));
      }
      case 'tool_arguments':
        if (this.customCalls?.indexes.includes(event.index)) {
          this.customCalls.builder.add(event);
          return '';
        }
        if (event.json !== '') this.callsWithoutArguments?.delete(event.index);
        return this.argumentsChunk(event.index, event.json);
      case 'finish':
        return this.finish(event.reason);
      case 'usage':
        this.usage = event.usage;
        return '';
      case 'signature':
        this.keepForLoop(event);
        return '';
      case 'native':
        if (event.citation) (this.citations ??= []).push(event.citation);
        return '';
      case 'start':
        return '';
    }
  }

  end(): string {
    if (this.ended) return '';
    this.ended = true;
    if (!this.owesUsage || !this.usage) return DONE;
    return `${this.head}[],"usage":${JSON.stringify(encodeChatUsage(this.usage))}}\n\n${DONE}`;
  }

  fail(error: GatewayError): string {
    return sseEvent(encodeChatError(error));
  }

  heartbeat(): string {
    return SSE_COMMENT;
  }

  /**
   * Azure opens with a chunk that has its filter's verdict and no choice, which breaks a client that
   * reads `choices[0]`. So the verdict waits, and goes in the first chunk of the answer.
   */
  private withPromptVerdict(data: string, isAnswer: boolean): string | undefined {
    if (!isAnswer && data.includes('"prompt_filter_results"')) {
      this.promptVerdict = parseObject(data)?.prompt_filter_results;
      return undefined;
    }
    if (!isAnswer || this.promptVerdict === undefined) return data;
    return JSON.stringify({ ...parseObject(data), prompt_filter_results: this.promptVerdict });
  }

  private keepForLoop(event: AnswerEvent): void {
    if (this.request.tools.length > 0) (this.reasoning ??= new AnswerBuilder()).add(event);
  }

  private setHead(id: string | undefined, model: string, created: number): void {
    const names = `"id":${JSON.stringify(id ?? makeId('chatcmpl-'))},"object":"chat.completion.chunk"`;
    this.head = `data: {${names},"created":${created},"model":${JSON.stringify(model)},"choices":`;
    // Joining makes one flat string, which each chunk then copies in one go.
    this.deltaHead = [this.head, '[{"index":0,"delta":'].join('');
  }

  private chunk(delta: string): string {
    return `${this.deltaHead}${delta},"finish_reason":null}]}\n\n`;
  }

  private argumentsChunk(index: number, json: string): string {
    const call = `{"index":${index},"function":{"arguments":${JSON.stringify(json)}}}`;
    return this.chunk(`{"tool_calls":[${call}]}`);
  }

  private finish(reason: FinishReason): string {
    if (this.finished) return '';
    this.finished = true;
    let text = '';
    // A call that was cut before its arguments must not pass for one that has none.
    for (const index of reason === 'length' ? [] : (this.callsWithoutArguments ?? [])) {
      text += this.argumentsChunk(index, '{}');
    }
    const details = reason === 'tool_calls' && encodeReasoningDetails(this.reasoning?.parts ?? []);
    if (details) text += this.chunk(JSON.stringify({ reasoning_details: details }));
    if (this.citations) {
      text += this.chunk(JSON.stringify({ annotations: this.citations.map(encodeAnnotation) }));
    }
    for (const [place, part] of this.customCalls?.builder.parts.entries() ?? []) {
      if (part.type !== 'tool_call') continue;
      const call = { index: this.customCalls?.indexes[place], ...encodeToolCall(part, part.id) };
      text += this.chunk(JSON.stringify({ tool_calls: [call] }));
    }
    return `${text}${this.deltaHead}{},"finish_reason":"${reason}"}]}\n\n`;
  }
}
