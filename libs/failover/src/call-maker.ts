import type { Candidate } from '#config';
import {
  conversationKeyOf,
  describeThrown,
  GatewayError,
  internalError,
  isConversation,
  type Additions,
  type Affordable,
  type Exchange,
} from '#core';
import { STORED_IDS, type ProviderCall, type Unsupported } from '#protocol';
import { accountRefused, ownFault, type Failure } from '#providers';
import { Attempt, type AttemptEnd } from './attempt.js';
import type { Grants } from './call-gate.js';
import { CallTimeouts } from './call-timeouts.js';
import type { Collaborators } from './collaborators.js';
import type { Lane } from './race.js';
import type { Task } from './task.js';

/** Writes and makes one request's calls to one model. */
export class CallMaker {
  private readonly refusedSettings: string[] = [];
  private spentKeys?: Set<number>;

  constructor(
    private readonly collaborators: Pick<Collaborators, 'providers' | 'clock' | 'log' | 'notices'>,
    private readonly exchange: Exchange,
    private readonly candidate: Candidate,
    private readonly task: Task,
  ) {}

  /** Gives the refusal where no call can be written. `affordableByModel` is from the model's own budget. */
  prepare(affordableByModel?: Affordable): ProviderCall | Unsupported | GatewayError {
    const { limits } = this.exchange;
    const { model } = this.candidate;
    const affordable = lesserOf(limits.reservation?.affordable(model), affordableByModel);
    const given = this.task.additionsFor(model);
    const additions = affordable ? { ...given, affordable } : given;
    try {
      return this.write(additions);
    } catch (thrown) {
      // With its stored turns written out, a request may be past a limit on its size.
      if (thrown instanceof GatewayError) return thrown;
      this.logIfOwn(ownFault('the call could not be written', thrown));
      return internalError();
    }
  }

  /** Leaves the setting out of later calls. False if it is left out already. */
  leaveOut(setting: string): boolean {
    return !this.refusedSettings.includes(setting) && this.refusedSettings.push(setting) > 0;
  }

  /** False if that key has failed this request before, which keeps it from going round them for ever. */
  noteSpentKey(place: number): boolean {
    return !this.spentKeys?.has(place) && Boolean((this.spentKeys ??= new Set()).add(place));
  }

  /** However the call ends, it is recorded and its grants are settled. */
  async make(
    call: ProviderCall,
    grants: Grants,
    lane: Lane,
    onQuotaLow: (waitMs: number) => void,
  ): Promise<AttemptEnd> {
    const { exchange, candidate, task } = this;
    const { providers, clock, notices } = this.collaborators;
    const { model } = candidate;
    const timeouts = new CallTimeouts(candidate, call, exchange.request, lane.othersRemain);
    const output = this.outputFor(call, lane);
    const { permit, quota } = grants;
    const attempt = new Attempt({
      exchange,
      model,
      timeouts,
      permit,
      hooks: task.hooks,
      output,
      onQuotaLow,
      onSpeaking: () => (lane.isSpeaking = true),
      clock,
    });
    lane.onCancel(() => attempt.cancel(lane.outrun));
    exchange.failover.calls++;

    const conversation = () => conversationOf(exchange);
    const options = { stream: output !== undefined, connectMs: timeouts.connectMs, conversation };
    const end = await attempt.run(call, () => providers.send(model, call, options, attempt));
    lane.isSpeaking = false;
    exchange.failover.attempts.push(end.record);
    quota?.settle(end.record);
    if (end.failure?.keyScope === 'account') notices.send(accountRefused(model, end.failure));
    if (end.failure) this.logIfOwn(end.failure);
    else providers.noteRefusedSettings(model, exchange.request, this.refusedSettings);
    return end;
  }

  /** Stored turns go by their ids to the provider that holds them, and are written out for any other. */
  private write(additions: Additions): ProviderCall | Unsupported {
    const { request, recalled } = this.exchange;
    const { model } = this.candidate;
    const { providers } = this.collaborators;
    const refused = this.refusedSettings;
    if (!recalled) return providers.prepare(request, additions, model, refused);
    if (
      recalled.issuer === model.provider &&
      !refused.includes(STORED_IDS) &&
      providers.passesThrough(request, model)
    ) {
      const call = providers.prepare(request, additions, model, refused);
      if (!('unsupported' in call)) return { ...call, issuedState: STORED_IDS };
    }
    return providers.prepare(recalled.inlinedFor(model.provider), additions, model, refused);
  }

  private outputFor(call: ProviderCall, lane: Lane) {
    if (!this.task.output) return undefined;
    const { stream, createRelay } = this.task.output;
    const { dropped, loweredCap } = call;
    const relay = createRelay(call, () => {
      lane.win();
      this.exchange.failover.outputSent = true;
      stream.origin = { source: 'model', model: this.candidate.model, dropped, loweredCap };
    });
    return { stream, relay };
  }

  private logIfOwn({ own, cause }: Failure): void {
    if (!own) return;
    const fields = { requestId: this.exchange.id, model: this.candidate.model.id, cause };
    this.collaborators.log.error({ ...fields, ...describeThrown(own.thrown) }, 'unexpected error');
  }
}

/** Undefined for a single question, which is better spread over the keys. */
function conversationOf(exchange: Exchange): string | undefined {
  const { request, sessionId } = exchange;
  if (!isConversation(request)) return undefined;
  const { conversationKey, tools, messages } = request;
  const isNamed = (sessionId ?? conversationKey) !== undefined;
  const goesOn = isNamed || tools.length > 0 || messages.some(({ role }) => role === 'assistant');
  return goesOn ? conversationKeyOf(exchange, request) : undefined;
}

function lesserOf(a?: Affordable, b?: Affordable): Affordable | undefined {
  if (!a || !b) return a ?? b;
  const least = (x?: number, y?: number) => (x === undefined ? y : Math.min(x, y ?? x));
  return { tokens: least(a.tokens, b.tokens), toolUses: least(a.toolUses, b.toolUses) };
}
