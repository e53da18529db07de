import type { Model } from '#config';

export type BreakerState = 'closed' | 'open' | 'half_open' | 'forced_open';

/** How a call went, as far as the provider is to blame. */
export type Verdict = 'good' | 'slow' | 'failed';

export type RestReason = 'rate_limited' | 'api_error';

/** Whose call it was, as digests. Callers with one key are related. */
export interface Source {
  readonly key: string;
  readonly caller: string;
}

/** In a `Source` that stands for several: any key, or any caller of the key. */
export const ANYONE = '*';

/** A request's size in tokens: its prompt, and that with its cap. */
export interface Size {
  readonly prompt: number;
  readonly total: number;
}

/** Consecutive calls with one verdict. */
export interface Calls extends Source {
  readonly verdict: Verdict;
  /** 0 for a stream that is still running well. */
  readonly count: number;
  /** How long the longest took. */
  readonly tookMs: number;
  /** The epoch in which they were let through. */
  readonly epoch: string;
}

/** One atomic step of a breaker. `nextEpoch` is used if the step opens or closes it. */
export type Step = { readonly nextEpoch: string } & Action;

export type Action =
  | { readonly type: 'record'; readonly calls: readonly Calls[]; readonly refused: number }
  /** Takes a probe's lease, or renews it. */
  | (Source & {
      readonly type: 'lease';
      readonly id: string;
      readonly leaseMs: number;
      /** The request has no other model left. */
      readonly lastResort: boolean;
    })
  /** Without a verdict the lease is only handed back. */
  | (Source & {
      readonly type: 'settle';
      readonly id: string;
      readonly epoch: string;
      readonly verdict?: Verdict;
      readonly tookMs: number;
    })
  | { readonly type: 'force'; readonly open: boolean }
  | Rest;

export type Rest =
  /** A rest keeps every call away; without a `reason` the model only goes to the back of each plan. */
  | {
      readonly type: 'rest';
      readonly forMs: number;
      readonly reason?: RestReason;
      readonly cause?: string;
    }
  /** A rate limit that a large request met keeps away only those that are as large. */
  | { readonly type: 'rest'; readonly forMs: number; readonly from: Size };

export interface RestsSnapshot {
  readonly restForMs: number;
  readonly restReason: RestReason;
  /** In the gateway's own fixed words. */
  readonly restCause: string;
  readonly largeRestForMs: number;
  readonly largeRestFrom: Size;
  readonly avoidForMs: number;
}

/** A breaker after a step. Times are durations, since replicas' clocks differ. */
export interface Snapshot extends RestsSnapshot {
  readonly state: BreakerState;
  /** Changes at each opening and closing, so that late results can be told from current ones. */
  readonly epoch: string;
  readonly openForMs: number;
  readonly openedBy: Verdict;
  /** Whose calls opened it. Anyone else may probe at once. */
  readonly blamed: Source;
  readonly good: number;
  readonly slow: number;
  readonly failed: number;
  readonly refused: number;
  /** A key or caller whose calls keep failing while others were just served, or ''. */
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
  openedBy: 'failed',
  blamed: { key: ANYONE, caller: ANYONE },
  good: 0,
  slow: 0,
  failed: 0,
  refused: 0,
  restForMs: 0,
  restReason: 'rate_limited',
  restCause: '',
  largeRestForMs: 0,
  largeRestFrom: { prompt: 0, total: 0 },
  avoidForMs: 0,
  suspect: '',
  suspectForMs: 0,
  granted: false,
  changed: false,
};

export function isBlamed(blamed: Source, { key, caller }: Source): boolean {
  return (
    blamed.key === ANYONE ||
    (blamed.key === key && (blamed.caller === ANYONE || blamed.caller === caller))
  );
}

/** Of several sources, the one to forget first: the oldest whose key another shares, or else the oldest. */
export function leastTelling(sources: readonly { readonly key: string }[]): number {
  const shared = sources.findIndex(
    ({ key }, index) => sources.findLastIndex((other) => other.key === key) > index,
  );
  return Math.max(0, shared);
}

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
    /** A call that fails sooner than this has cost its caller little time. */
    quickMs: 1000,
  };
}

export const WITNESSES = 4;

export type Rules = ReturnType<typeof rulesOf>;
