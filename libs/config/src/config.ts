// The config as the gateway uses it: defaults filled in, names resolved, units in the field names.
import type { Listing, Price, Traits } from '#catalog';
import type { Guard } from './guard.js';

/** `count` units come back evenly over `periodMs`, and at most `burst` can be held. */
export interface Rate {
  readonly count: number;
  readonly periodMs: number;
  readonly burst: number;
}

export interface SpendCap {
  readonly usd: number;
  /** A calendar period in UTC. */
  readonly period: 'day' | 'month';
}

export type Priority = 'low' | 'normal';

export interface Limits {
  readonly requests?: Rate;
  readonly tokens?: Rate;
  readonly concurrency?: number;
  readonly spend: readonly SpendCap[];
  readonly priority?: Priority;
  readonly maxWaitMs?: number;
}

export interface Timeouts {
  readonly connectMs: number;
  readonly firstTokenMs: number;
  readonly idleMs: number;
  readonly answerMs: number;
  readonly totalMs: number;
}

export interface RetryPolicy {
  /** Calls to one model, the first included. */
  readonly attempts: number;
  readonly baseDelayMs: number;
  readonly maxDelayMs: number;
  /** A share of the fleet's recent calls, from 0 to 1. */
  readonly budget: number;
}

export interface BreakerPolicy {
  readonly enabled: boolean;
  /** One of the two is set; the other is 0. */
  readonly windowCalls: number;
  readonly windowMs: number;
  readonly minimumCalls: number;
  readonly failureRate: number;
  readonly slowCallMs: number;
  readonly slowCallRate: number;
  readonly firstOpenMs: number;
  readonly maxOpenMs: number;
  readonly probes: number;
}

export interface Provider<Settings = unknown> {
  readonly id: string;
  /** Its vendor's name. */
  readonly type: string;
  /** One of `apiKeys`: the first, or the one that an account is made for. */
  readonly apiKey?: string;
  readonly apiKeys: readonly string[];
  readonly baseUrl?: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly proxy?: string;
  /** The keys that only its vendor has. */
  readonly settings: Settings;
  /** The callers' dialects whose ids of stored state it issues. */
  readonly storesStateFor: readonly string[];
}

export interface Model {
  /** The config's name for the model. */
  readonly id: string;
  /** The provider's name for it. */
  readonly name: string;
  /** Its maker's name for it, which the catalog goes by. */
  readonly base: string;
  /** It stands for whichever model the caller names, or is one that a caller has named. */
  readonly isNamedByCaller?: boolean;
  /** It needs no price under a budget. */
  readonly isFree?: boolean;
  readonly provider: Provider;
  /** The one API of its vendor's that the model is called on. Unset: the vendor chooses. */
  readonly api?: string;
  readonly limits?: Limits;
  /** These four are what the config says. model-facts.ts falls back on the catalog for each. */
  readonly price?: Price;
  readonly contextWindow?: number;
  readonly maxOutput?: number;
  readonly reasoning?: boolean;
  /** The most that it writes for a request that names no cap. */
  readonly longestAnswer: number;
  readonly listing: Listing;
  readonly traits: Traits;
  readonly notice?: string;
  readonly breaker: BreakerPolicy;
}

export type Complexity = 'simple' | 'complex';

/** A model's place in a route, with the route's overrides applied. */
export interface Candidate {
  readonly model: Model;
  /** The index of its group in the route. */
  readonly group: number;
  readonly weight: number;
  readonly only?: Complexity;
  readonly timeouts: Timeouts;
  /** For calls that reason: the top-level `firstToken`, `idle` and `answer` give way to `total`. */
  readonly reasoningTimeouts: Timeouts;
  /** For a model that is known to think unasked: only those left at their defaults give way. */
  readonly thinkingTimeouts: Timeouts;
  readonly retry: RetryPolicy;
}

export interface Route {
  /** As written in the config, so it may be a glob. */
  readonly id: string;
  /** Tried in order, but the members of one group share the load. */
  readonly candidates: readonly Candidate[];
  readonly totalMs: number;
  readonly complex: { readonly longerThan: number; readonly keywords?: RegExp };
  readonly system?: string;
  readonly defaults: { readonly temperature?: number; readonly maxTokens?: number };
  readonly staticAnswer?: string | false;
  readonly hedgeAfterMs?: number;
  readonly resume: boolean;
  /** The longest that a stream's tool calls wait for its finish reason. */
  readonly holdToolCallsMs: number;
  /** The gateway keeps what `store` asks to be kept, so that any of its models can carry on from that. */
  readonly storeResponses: boolean;
  readonly cache?: { readonly ttlMs: number; readonly staleIfErrorMs: number };
  readonly tools?: ReadonlySet<string>;
  /** In the order that they run. */
  readonly guards: readonly Guard[];
  /** Set where a member is whichever model the caller names. Undefined for a name that no model can have. */
  readonly forName?: (name: string) => Route | undefined;
  /** The known models that it leads to, for a route whose id is a glob. */
  readonly knownNames: readonly string[];
}

export interface KeySettings {
  readonly trusted: boolean;
  /** In lower case. A stored key may outlast its tier. */
  readonly tier?: string;
  readonly tenant?: string;
  /** Route ids. Unset means every route. */
  readonly routes?: readonly string[];
  readonly limits?: Limits;
  /** In milliseconds since 1970. */
  readonly expiresAt?: number;
}

/** A caller's key, from the file or stored, without its value. */
export interface ApiKey extends KeySettings {
  readonly name: string;
}

export interface FileKey extends ApiKey {
  readonly key: string;
}

export interface JwtSettings {
  readonly jwksUrl: string;
  readonly issuer: string;
  readonly audience: string;
  readonly tierClaim: string;
  readonly tenantClaim?: string;
  /** Route ids. Unset means every route. */
  readonly routes?: readonly string[];
}

export interface AuthSettings {
  /** Callers must send a key or a token, even if none is left that would do. */
  readonly required: boolean;
  readonly open: boolean;
  readonly adminKey?: string;
  readonly keys: readonly FileKey[];
  /** There are also keys that were made through the admin API. */
  readonly hasStoredKeys?: boolean;
  readonly jwt?: JwtSettings;
}

export interface ServerSettings {
  readonly host: string;
  readonly port: number;
  readonly opsPort: number;
  readonly maxBodyBytes: number;
  /** What all requests together may hold in the replica's memory. */
  readonly maxBufferedBytes: number;
  readonly heartbeatMs: number;
  readonly keepAliveMs: number;
  /** Whose pages may call the API port. `*` is anyone's. */
  readonly corsOrigins: readonly string[];
  readonly drain: { readonly delayMs: number; readonly timeoutMs: number };
}

export interface RedisAddress {
  readonly host: string;
  readonly port: number;
}

/** Exactly one of `url`, `sentinel` and `cluster` is set. */
export interface RedisSettings {
  readonly url?: string;
  readonly sentinel?: {
    readonly name: string;
    readonly nodes: readonly RedisAddress[];
    /** The sentinels' own password. */
    readonly password?: string;
  };
  readonly cluster?: { readonly nodes: readonly RedisAddress[] };
  readonly username?: string;
  readonly password?: string;
  readonly tls: boolean;
  readonly prefix: string;
  readonly timeoutMs: number;
  /** The fleet's size, for a replica that starts before Redis can count it. */
  readonly expectedReplicas: number;
  /** For sessions and cached answers together. Unset: it follows Redis's `maxmemory`. */
  readonly maxStoredBytes?: number;
  readonly whenDown: 'share' | 'reject';
}

export interface MemorySettings {
  readonly maxMessages: number;
  readonly maxBytes: number;
  readonly ttlMs: number;
  readonly onModelSwitch: 'keep' | 'note' | 'clear';
}

/** A template's pieces in order: literal text, or a variable's name. */
export type PromptTemplate = readonly (string | { readonly variable: string })[];

export interface HttpTool {
  readonly name: string;
  readonly description?: string;
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly parameters: Readonly<Record<string, unknown>>;
  /** What is wrong with a call's arguments, if anything. */
  readonly checkArguments: (value: unknown) => string | undefined;
  readonly timeoutMs: number;
  readonly maxResultBytes: number;
}

export interface Config {
  readonly server: ServerSettings;
  readonly redis?: RedisSettings;
  readonly auth: AuthSettings;
  /** By lower-case name. `free` is always there. */
  readonly tiers: ReadonlyMap<string, Limits>;
  readonly tenants: ReadonlyMap<string, Limits>;
  /** Each tenant's name, by that name in lower case. */
  readonly tenantSpellings: ReadonlyMap<string, string>;
  readonly global?: Limits;
  /** A known model joins these when a caller first names it through `PROVIDER/*`. */
  readonly models: ReadonlyMap<string, Model>;
  readonly routes: ReadonlyMap<string, Route>;
  readonly memory: MemorySettings;
  readonly prompts: ReadonlyMap<string, PromptTemplate>;
  readonly tools: ReadonlyMap<string, HttpTool>;
  readonly maxToolRounds: number;
  readonly notify: readonly { readonly url: string }[];
}
