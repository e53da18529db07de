import type { Model } from '#config';

export type BreakerState = 'closed' | 'open' | 'half_open' | 'forced_open';

/** How a call went, as far as the provider is to blame. */
export type Verdict = 'good' | 'slow' | 'failed';

export type RestReason = 'rate_limited' | 'api_error';

/** Consecutive calls with one verdict. */
export interface Calls {
  readonly verdict: Verdict;
  readonly count: number;
  readonly caller: string;
  /** The epoch in which they were let through. */
  readonly epoch: string;
}

/** One atomic step of a breaker. `nextEpoch` is used if the step opens or closes it. */
export type Step = { readonly nextEpoch: string } & Action;

export type Action =
  | { readonly type: 'record'; readonly calls: readonly Calls[]; readonly refused: number }
  /** Takes a probe's lease, or renews it. */
  | { readonly type: 'lease'; readonly id: string; readonly leaseMs: number }
  /** Without a verdict the lease is only handed back. */
  | {
      readonly type: 'settle';
      readonly id: string;
      readonly epoch: string;
      readonly verdict?: Verdict;
    }
  | { readonly type: 'force'; readonly open: boolean }
  /** A rest keeps every call away; without a `reason` the model only goes to the back of each plan. */
  | { readonly type: 'rest'; readonly forMs: number; readonly reason?: RestReason };

/** A breaker after a step. Times are durations, since replicas' clocks differ. */
export interface Snapshot {
  readonly state: BreakerState;
  /** Changes at each opening and closing, so that late results can be told from current ones. */
  readonly epoch: string;
  readonly openForMs: number;
  readonly good: number;
  readonly slow: number;
  readonly failed: number;
  readonly refused: number;
  readonly restForMs: number;
  readonly restReason: RestReason;
  readonly avoidForMs: number;
  /** A caller whose calls keep failing while others were just served, or ''. */
  readonly suspect: string;
  readonly suspectForMs: number;
  /** The `lease` step was granted. */
  readonly granted: boolean;
  /** The other replicas should read the breaker again. */
  readonly changed: boolean;
}

/** The epoch of a breaker that has never opened, or that Redis has lost. */
export const FIRST_EPOCH = '';

export const FIRST_SNAPSHOT: Snapshot = {
  state: 'closed',
  epoch: FIRST_EPOCH,
  openForMs: 0,
  good: 0,
  slow: 0,
  failed: 0,
  refused: 0,
  restForMs: 0,
  restReason: 'rate_limited',
  avoidForMs: 0,
  suspect: '',
  suspectForMs: 0,
  granted: false,
  changed: false,
};

/** The numbers that both state machines, in Lua and in the process, are given. */
export function rulesOf({ breaker }: Model) {
  const keepMs = breaker.windowMs || 5 * 60_000;
  return {
    ...breaker,
    /** Outcomes older than this leave the window. */
    keepMs,
    sliceMs: Math.ceil(keepMs / 10),
    // The longest wait stops short of `max`, so that the probes too are over by then.
    longestOpenMs: Math.max(breaker.firstOpenMs, Math.round(breaker.maxOpenMs * 0.9)),
    /** A caller served this recently is a witness that the model works. */
    witnessMs: 10_000,
    witnesses: WITNESSES,
  };
}

export const WITNESSES = 4;

export type Rules = ReturnType<typeof rulesOf>;
