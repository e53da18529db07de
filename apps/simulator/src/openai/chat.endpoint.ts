import type { Answer, ToolCall, Usage } from '../answer.js';
import type { Behaviour } from '../behaviour.js';
import { dataEvent, Frames, fragments } from '../frames.js';
import type { Prompt } from '../prompt.js';
import { readShape } from '../rules.js';
import type { Endpoint } from '../vendor.js';
import { chatPrompt, type ChatRequest, chatRequest } from './chat.request.js';
import { errorBody } from './error-body.js';

/** How one server speaks Chat Completions. What is unset is as OpenAI has it. */
export interface ChatStyle {
  readonly check: (request: ChatRequest, prompt: Prompt, behaviour: Behaviour) => void;
  readonly prompt?: (request: ChatRequest) => Partial<Prompt>;
  readonly callId?: (call: ToolCall) => string;
  /** The members of a message, or of a delta, that carry this reasoning and the text after it. */
  readonly reasoning?: (reasoning: string, text?: string) => object;
  /** More members for the message of an answer that calls tools. A stream sends them ahead of the calls. */
  readonly signature?: (answer: Answer, isStream: boolean) => object;
  readonly usage?: (usage: Usage, behaviour: Behaviour) => object;
  /** The members with which a stream's finishing chunk reports the usage, whether or not that was asked for. */
  readonly usageAtFinish?: (usage: object) => object;
  readonly refusesInStream?: boolean;
}

export const chatEndpoint =
  (style: ChatStyle): Endpoint =>
  ({ body, behaviour }) => {
    const request = readShape(chatRequest, body);
    const prompt = { ...chatPrompt(request), ...style.prompt?.(request) };
    const replyTo = (answer: Answer) => new ChatReply(style, request, behaviour, answer);
    return {
      prompt,
      check: () => style.check(request, prompt, behaviour),
      whole: (answer) => replyTo(answer).whole(),
      stream: request.stream ? (answer) => replyTo(answer).stream() : undefined,
      reportsInStream: style.refusesInStream ? 'bad_request' : undefined,
    };
  };

export const chatUsage = ({ input, cached, cacheWrite, output, reasoning }: Usage) => ({
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
  prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: cacheWrite || undefined },
  completion_tokens_details: { reasoning_tokens: reasoning },
});

class ChatReply {
  constructor(
    private readonly style: ChatStyle,
    private readonly request: ChatRequest,
    private readonly behaviour: Behaviour,
    private readonly answer: Answer,
  ) {}

  whole(): object {
    const { answer } = this;
    const calls = answer.toolCalls.map((call) => this.callOf(call, JSON.stringify(call.arguments)));
    const [reasoning, text] = [answer.reasoning.join(''), answer.text.join('')];
    const message = {
      role: 'assistant',
      content: text || (calls.length > 0 ? null : ''),
      ...(reasoning !== '' && this.reasoningOf(reasoning, text)),
      ...(calls.length > 0 && { tool_calls: calls, ...this.style.signature?.(answer, false) }),
      refusal: null,
      annotations: this.annotations(),
    };
    return {
      ...this.envelope('chat.completion'),
      choices: [{ index: 0, message, logprobs: null, finish_reason: answer.finish }],
      usage: this.usage(),
    };
  }

  stream(): Frames {
    const { answer, style, behaviour } = this;
    const frames = new Frames('sse', (failure) =>
      dataEvent(
        style.refusesInStream
          ? { error: { ...failure, code: failure.status } }
          : errorBody(failure),
      ),
    );
    const head = this.envelope('chat.completion.chunk');
    const usage = this.usage();
    const withUsage = usage && this.request.stream_options?.include_usage && !style.usageAtFinish;
    const chunk = (delta: object, finish_reason: string | null = null, more?: object) =>
      dataEvent({
        ...head,
        choices: [{ index: 0, delta, finish_reason }],
        usage: withUsage ? null : undefined,
        ...more,
      });

    frames.opening = chunk({ role: 'assistant', content: '', refusal: null });
    for (const piece of answer.reasoning) {
      frames.output(chunk(this.reasoningOf(piece)), 'reasoning');
    }
    for (const content of answer.text) frames.output(chunk({ content }), 'text');
    if (behaviour.cites) frames.event(chunk({ annotations: this.annotations() }));
    if (style.signature && answer.toolCalls.length > 0) {
      frames.event(chunk(style.signature(answer, true)));
    }
    for (const [index, call] of answer.toolCalls.entries()) {
      const delta = (members: object) => chunk({ tool_calls: [{ index, ...members }] });
      // https://github.com/vercel/ai/issues/16507
      if (behaviour.lateToolName) frames.event(delta(this.callOf({ ...call, name: '' }, '')));
      frames.event(delta(this.callOf(call, '')));
      for (const fragment of fragments(JSON.stringify(call.arguments))) {
        frames.output(delta({ function: { arguments: fragment } }), 'tool_call');
      }
    }
    frames.event(chunk({}, answer.finish, usage && style.usageAtFinish?.(usage)));
    if (withUsage) frames.event(dataEvent({ ...head, choices: [], usage }));
    frames.endMarker = 'data: [DONE]\n\n';
    return frames;
  }

  private envelope(object: string) {
    const { model, service_tier: tier = 'auto' } = this.request;
    return {
      id: `chatcmpl-${this.answer.serial}`,
      object,
      created: Math.floor(Date.now() / 1000),
      model,
      service_tier: tier === 'auto' ? 'default' : tier,
    };
  }

  private reasoningOf(reasoning: string, text?: string): object {
    return this.style.reasoning?.(reasoning, text) ?? { reasoning_content: reasoning };
  }

  private callOf(call: ToolCall, json: string) {
    const id = this.style.callId?.(call) ?? call.id('call');
    return { id, type: 'function', function: { name: call.name, arguments: json } };
  }

  private annotations(): object[] {
    const { cites } = this.behaviour;
    const span = { start_index: 0, end_index: this.answer.text.join('').length };
    return cites ? [{ type: 'url_citation', url_citation: { ...cites, ...span } }] : [];
  }

  private usage(): object | undefined {
    const { behaviour, answer, style } = this;
    return behaviour.hidesUsage ? undefined : (style.usage ?? chatUsage)(answer.usage, behaviour);
  }
}
