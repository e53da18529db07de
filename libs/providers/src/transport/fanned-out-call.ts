import type { Answer, ReplyHead } from '#core';
import type { ProviderCall } from '#protocol';
import { forwardingTo, type CallListener, type RunningCall } from '../call.js';
import { providerFault } from '../failure.js';

/** Enough to keep a batch quick, and few enough that one caller does not take the account's whole rate. */
const AT_ONCE = 8;

/** Several calls as one: it answers when all have, and fails with the first that does. */
export class FannedOutCall implements RunningCall {
  readonly holdsBody = false;
  /** That of the last call to end. */
  reply?: ReplyHead;
  private readonly running = new Set<RunningCall>();
  private readonly answers: Answer[] = [];
  private begun = 0;
  private answered = 0;

  constructor(
    private readonly fanOut: NonNullable<ProviderCall['fanOut']>,
    private readonly send: (body: string, listener: CallListener) => RunningCall,
    private readonly listener: CallListener,
  ) {
    while (this.begun < Math.min(AT_ONCE, fanOut.bodies.length)) this.sendNext();
  }

  get isAuthorizing(): boolean {
    return this.running.values().some((call) => call.isAuthorizing);
  }

  get sent(): boolean {
    return this.answered > 0 || this.running.values().some((call) => call.sent);
  }

  cancel(): void {
    this.begun = Infinity;
    for (const call of this.running) call.cancel();
  }

  pause(): void {
    for (const call of this.running) call.pause();
  }

  resume(): void {
    for (const call of this.running) call.resume();
  }

  private sendNext(): void {
    const place = this.begun++;
    const body = this.fanOut.bodies[place];
    if (body === undefined) return;
    const call = this.send(body, {
      ...forwardingTo(this.listener),
      onAnswer: (answer) => {
        this.reply = call.reply;
        this.running.delete(call);
        this.answers[place] = answer;
        if (++this.answered < this.fanOut.bodies.length) this.sendNext();
        else this.finish();
      },
      onFailure: (failure) => {
        this.reply = call.reply;
        this.cancel();
        this.listener.onFailure(failure);
      },
    });
    this.running.add(call);
  }

  private finish(): void {
    const answer = this.fanOut.join(this.answers);
    if (answer) this.listener.onAnswer(answer);
    else this.listener.onFailure(providerFault('unreadable answer'));
  }
}
