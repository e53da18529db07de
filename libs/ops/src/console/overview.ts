// What `GET /admin/overview` gives. It imports nothing, so that the console's page can share these types.

/** Pairs and not an object, because their order matters and a name may be any word. The largest comes first. */
export type Amounts = readonly (readonly [name: string, amount: number])[];

export type Fault = 'none' | 'flaky' | 'rate_limited' | 'silent' | 'down';

export interface CallCounts {
  readonly answers: number;
  readonly failures: number;
  readonly retries: number;
  readonly costUsd: number;
}

export interface ModelState {
  readonly id: string;
  readonly provider: string;
  /** The provider's name for it. */
  readonly name: string;
  readonly breaker: {
    readonly state: 'closed' | 'open' | 'half_open' | 'forced_open';
    readonly failureRate: number;
    readonly slowRate: number;
    readonly retryAfterMs: number;
    readonly restCause?: string;
  };
  readonly perSecond: CallCounts;
  readonly minute: CallCounts;
  readonly lastFailure?: {
    readonly at: number;
    readonly requestId: string;
    readonly cause: string;
    readonly error?: string;
  };
}

export interface ChainMember {
  readonly model: string;
  /** Of its group's load, from 0 to 1. */
  readonly share: number;
  readonly only?: 'simple' | 'complex';
}

export interface RouteChain {
  readonly name: string;
  readonly groups: readonly (readonly ChainMember[])[];
  /** What a caller gets when no model is left. */
  readonly lastResort: 'static' | 'static_on_api_chat' | 'error';
}

export interface RouteCounts {
  readonly outcomes: Amounts;
  readonly answeredBy: Amounts;
}

export interface RouteState extends RouteChain {
  /** Its members, and the models that callers have named through one of them. */
  readonly models: readonly string[];
  readonly perSecond: RouteCounts;
  readonly minute: RouteCounts;
  /** Whose requests met a failure in the last minute. */
  readonly hit: readonly {
    readonly key?: string;
    readonly tenant?: string;
    readonly requests: number;
  }[];
}

export interface ReplicaState {
  readonly id: string;
  readonly name: string;
  readonly isThisOne: boolean;
  readonly startedAt: number;
  /** Since its last report, which should come every second. */
  readonly silentMs: number;
  readonly isDraining: boolean;
  readonly ignoresConfigSince?: string;
  readonly running: number;
  readonly perSecond: number;
  readonly memoryMb: number;
}

export interface Overview {
  readonly redis: 'up' | 'full' | 'down' | 'none';
  /** Callers must send a key or a token. */
  readonly needsKey: boolean;
  /** The live replicas by their heartbeats, of which those of release 0.1.0 send no report. */
  readonly replicaCount: number;
  readonly replicas: readonly ReplicaState[];
  readonly models: readonly ModelState[];
  readonly routes: readonly RouteState[];
  /** All but the times are a second's. */
  readonly traffic: {
    readonly outcomes: Amounts;
    readonly fallbackReasons: Amounts;
    readonly p50Ms?: number;
    readonly p99Ms?: number;
  };
  readonly simulator: readonly (readonly [provider: string, fault: Fault])[];
}
