// How long one call may stay silent, given that its model may be thinking or writing a tool call.
import { thinksUnasked, type Candidate } from '#config';
import { isConversation, type ModelRequest } from '#core';
import type { ProviderCall } from '#protocol';

/** A model that thinks sends something this often, where it can. Codex gives up after five minutes. */
const LIFELESS_MS = 180_000;

/** How long one stage of a call may go on without output. */
export interface Silence {
  readonly limitMs: number;
  /** The limit while not even a ping comes. */
  readonly lifelessMs: number;
  /** It lasts this long even where that leaves the next model little time. */
  readonly leastMs?: number;
}

/** `opening` lasts until the provider's first byte, and `waiting` until its first output. */
export type Stage = 'answer' | 'opening' | 'waiting' | 'reasoning' | 'text' | 'tool_call';

export class CallTimeouts {
  readonly connectMs: number;
  readonly totalMs: number;
  /** The model may be thinking. */
  readonly thinks: boolean;
  private readonly mayThinkAgain: boolean;
  private readonly allowed: Candidate['timeouts'];

  constructor(
    private readonly candidate: Candidate,
    private readonly call: ProviderCall,
    request: ModelRequest,
    readonly othersRemain: boolean,
  ) {
    const { model, timeouts, reasoningTimeouts, thinkingTimeouts } = candidate;
    const chat = isConversation(request) ? request : undefined;
    const asked = chat?.reasoning?.enabled === true;
    const unasked =
      thinksUnasked(model) || request.operation.isLengthy ? thinkingTimeouts : timeouts;
    this.allowed = asked || model.reasoning ? reasoningTimeouts : unasked;
    this.thinks = this.allowed !== timeouts;
    this.mayThinkAgain =
      asked || (chat !== undefined && request.operation.toolsOf(request).length > 0 && this.thinks);
    this.connectMs = this.allowed.connectMs;
    this.totalMs = this.allowed.totalMs;
  }

  silenceIn(stage: Stage): Silence {
    const { timeouts: usual, reasoningTimeouts } = this.candidate;
    const { allowed } = this;
    switch (stage) {
      case 'answer':
        // Silence is how an unstreamed call works, so only the time for reasoning is shared.
        return {
          limitMs: allowed.answerMs,
          lifelessMs: Infinity,
          leastMs: allowed === reasoningTimeouts ? 0 : usual.answerMs,
        };
      case 'opening':
        return this.upTo(this.call.opensAtOnce ? usual.firstTokenMs : allowed.firstTokenMs);
      case 'waiting':
        return this.upTo(allowed.firstTokenMs);
      case 'reasoning':
        return this.upTo(allowed.idleMs);
      case 'text':
        return this.upTo(this.mayThinkAgain ? allowed.idleMs : usual.idleMs);
      case 'tool_call': {
        // Anthropic holds each argument back until it is whole, and sends pings meanwhile.
        const { limitMs, lifelessMs } = this.upTo(reasoningTimeouts.idleMs);
        return { limitMs: this.totalMs, lifelessMs: Math.min(limitMs, lifelessMs) };
      }
    }
  }

  /** A limit that the config sets below the total holds as it is, and the last model gets all the time there is. */
  private upTo(limitMs: number): Silence {
    const isOpenEnded = limitMs >= this.totalMs && this.othersRemain;
    return { limitMs, lifelessMs: isOpenEnded ? LIFELESS_MS : Infinity };
  }
}
