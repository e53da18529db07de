import { type Answer, composeAnswer } from './answer.js';
import { type Behaviour, FAILURES, type FailureKind, type Fault } from './behaviour.js';
import { type Delivery, playRaw, playStream, playWhole } from './playback.js';
import { inputTokens, thinks, type Prompt } from './prompt.js';
import type { Call, Provider, Step } from './provider.js';
import { logNormal, seededRandom, seedOf } from './random.js';
import { Refusal } from './rules.js';
import type { Endpoint, Failure, ParsedRequest, Vendor } from './vendor.js';
import type { Wire } from './wire.js';

const LATE_BY_MS = 60_000;
const KEY_HEADERS = ['x-api-key', 'x-goog-api-key', 'api-key'];
const PROXY_PAGE =
  '<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>\n';
const FILTERED: Behaviour = { text: 'I cannot help with that.', finish: 'content_filter' };

const isFailure = (fault?: Fault): fault is FailureKind => FAILURES.some((kind) => kind === fault);

/** One call, from its parsed body to the end of the reply. */
export class CallHandler {
  private readonly behaviour: Behaviour;

  constructor(
    private readonly provider: Provider,
    private readonly vendor: Vendor,
    private readonly call: Call,
    private readonly step: Step,
    private readonly wire: Wire,
  ) {
    this.behaviour = step.behaviour;
  }

  async serve(endpoint: Endpoint): Promise<void> {
    const { behaviour, call, wire } = this;
    const parsed = this.read(endpoint);
    if (!parsed) return;

    // Both are drawn before any wait, so that a seed gives the same run however calls overlap.
    const struck = behaviour.rate === undefined || this.step.random() < behaviour.rate;
    const latencyMs = this.drawLatency(parsed.prompt);
    call.fault = (struck ? behaviour.fault : undefined) ?? this.faultOfRequest(parsed);

    await wire.wait(behaviour.headersDelayMs);
    if (wire.closed) return;
    if (struck && behaviour.raw) return playRaw(wire, behaviour.raw, behaviour.chunkDelayMs);
    if (parsed.stream && call.fault && call.fault === parsed.reportsInStream) {
      return this.answer(parsed, latencyMs, 'error_in_200', call.fault);
    }
    if (!this.failOutright(call.fault)) return this.answer(parsed, latencyMs, call.fault);
  }

  private read(endpoint: Endpoint): ParsedRequest | undefined {
    const { behaviour, call } = this;
    try {
      const { deploymentOf } = behaviour;
      const named = call.body as { model?: unknown } | null;
      const body = deploymentOf && named?.model ? { ...named, model: deploymentOf } : named;
      const parsed = endpoint({ body, headers: call.headers, behaviour, provider: this.provider });
      if (!behaviour.lenient) parsed.check?.();
      return parsed;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { message, param, code, status, more } = error;
      call.refusal = message;
      const failure = { ...this.vendor.failures.bad_request, status, message, param, ...more };
      this.sendError(status, code ? { ...failure, code } : failure);
      return undefined;
    }
  }

  private drawLatency({ turns }: Prompt): number {
    const { latency, seed = 1 } = this.behaviour;
    if (!latency) return 0;
    const random = latency.byPrompt
      ? seededRandom(seed + seedOf(turns.at(-1)?.text ?? ''))
      : this.step.random;
    return logNormal(random, latency.medianMs, latency.sigma ?? 0.5);
  }

  private faultOfRequest(parsed: ParsedRequest): Fault | undefined {
    const { apiKey } = this.behaviour;
    const { headers } = this.call;
    const keys = [
      headers.authorization?.replace(/^Bearer /, ''),
      ...KEY_HEADERS.map((name) => headers[name]),
    ];
    if (apiKey && !keys.includes(apiKey)) return 'wrong_key';

    const window = this.contextWindow(parsed);
    if (window === undefined || inputTokens(parsed.prompt) <= window) return undefined;
    if (!parsed.truncates) return 'context_too_long';
    this.call.truncated = true;
    return undefined;
  }

  private contextWindow(parsed: ParsedRequest): number | undefined {
    return parsed.contextWindow ?? this.behaviour.contextWindow;
  }

  /** Plays a fault that leaves no room for a 200, and says whether there was one. */
  private failOutright(fault?: Fault): boolean {
    const { vendor, wire } = this;
    if (isFailure(fault)) this.fail(vendor.failures[fault]);
    else if (fault === 'content_filter' && vendor.filtered) this.fail(vendor.filtered);
    else if (fault === 'reset') wire.reset();
    else if (fault === 'html_page') {
      wire.send(this.behaviour.status ?? 502, { 'content-type': 'text/html' }, PROXY_PAGE);
    } else return fault === 'silence';
    return true;
  }

  private fail(failure: Failure): void {
    const { retryAfterMs, status = failure.status, headers } = this.behaviour;
    const retry = retryAfterMs !== undefined && {
      'retry-after': String(Math.ceil(retryAfterMs / 1000)),
      ...this.vendor.retryHeaders?.(retryAfterMs),
    };
    if (retry && this.vendor.advisesInBody) {
      this.sendError(status, { ...failure, retryAfterMs }, headers);
      return;
    }
    this.sendError(status, failure, { ...retry, ...headers });
  }

  private sendError(status: number, failure: Failure, headers?: Record<string, string>): void {
    const { vendor, wire } = this;
    wire.json(status, vendor.errorBody(failure), { ...vendor.errorHeaders?.(failure), ...headers });
  }

  private async answer(
    parsed: ParsedRequest,
    latencyMs: number,
    fault?: Fault,
    error = this.behaviour.error ?? 'overloaded',
  ): Promise<void> {
    const { behaviour, vendor, wire } = this;
    const answer = this.compose(parsed, fault);
    const lateByMs = fault === 'late_first_token' ? (behaviour.lateByMs ?? LATE_BY_MS) : 0;
    const thinkingMs = thinks(parsed.prompt) ? (behaviour.thinkingMs ?? 0) : 0;
    const delivery: Delivery = {
      headers: { ...vendor.rateLimitHeaders?.(), ...behaviour.headers },
      firstTokenDelayMs: (behaviour.firstTokenDelayMs ?? 0) + latencyMs + lateByMs + thinkingMs,
      chunkDelayMs: behaviour.chunkDelayMs,
      afterChunks: behaviour.afterChunks,
      inside: behaviour.inside,
      callDelayMs: behaviour.callDelayMs,
      pingMs: behaviour.pingMs,
      failure: vendor.failures[error],
      fault,
    };
    if (parsed.stream) return playStream(wire, parsed.stream(answer), delivery);

    // An answer takes as long to make whether it is streamed or not.
    const gaps = Math.max(0, answer.reasoning.length + answer.text.length - 1);
    await wire.wait(delivery.firstTokenDelayMs + gaps * (behaviour.chunkDelayMs ?? 0));
    if (wire.closed) return;
    if (parsed.text && fault !== 'error_in_200') {
      const headers = { 'content-type': 'text/plain; charset=utf-8', ...delivery.headers };
      return playWhole(wire, parsed.text(answer), { ...delivery, headers });
    }
    const body =
      fault === 'error_in_200' ? vendor.errorBody(delivery.failure) : parsed.whole(answer);
    return playWhole(wire, JSON.stringify(body), delivery);
  }

  private compose(parsed: ParsedRequest, fault?: Fault): Answer {
    let { behaviour } = this;
    if (fault === 'content_filter') behaviour = { ...FILTERED, ...behaviour };
    if (this.call.truncated) {
      const input = this.contextWindow(parsed);
      behaviour = { ...behaviour, usage: { input, ...behaviour.usage } };
    }
    return composeAnswer(this.provider.name, parsed.prompt, behaviour);
  }
}
