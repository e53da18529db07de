import { inRuns } from '#core';
import type { Fleet, LuaScript } from '#redis';

/** Redis serves nobody else during a run, which at this size takes about a millisecond at most. */
const CALLS_A_RUN = 64;

/** One call's part of a run. */
export interface ScriptCall {
  addTo(keys: string[], args: string[]): void;
  /** Undefined if Redis did not answer. */
  onReply(reply: number[] | undefined): void;
}

/** Calls that come together share one run of a script, which costs both sides far less. */
export class ScriptQueue {
  private readonly waiting: ScriptCall[] = [];

  /** `before` is a queue whose calls must reach Redis first. */
  constructor(
    private readonly fleet: Fleet,
    private readonly script: LuaScript,
    private readonly before?: ScriptQueue,
  ) {}

  add(call: ScriptCall): void {
    if (this.waiting.push(call) === 1) process.nextTick(this.flush);
  }

  readonly flush = (): void => {
    this.before?.flush();
    for (const calls of inRuns(this.waiting.splice(0), CALLS_A_RUN)) void this.run(calls);
  };

  private async run(calls: readonly ScriptCall[]): Promise<void> {
    const keys: string[] = [];
    const args: string[] = [];
    for (const call of calls) call.addTo(keys, args);
    const replies = await this.fleet.run(this.script, keys, args, calls.length);
    calls.forEach((call, index) => call.onReply((replies as number[][] | undefined)?.[index]));
  }
}
