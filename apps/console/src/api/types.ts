// The parts of the admin API's replies that the pages read. docs/openapi.yaml describes them in full.

export type Rate = string | { readonly rate: string; readonly burst?: number | string };

export interface Limits {
  readonly requests?: Rate;
  readonly tokens?: Rate;
  readonly concurrency?: number | string;
  readonly spend?: string | readonly string[];
}

export interface Budget {
  readonly period: 'day' | 'month';
  readonly limitUsd: number;
  readonly usedUsd: number;
  readonly resetsAt: string;
}

export interface Tenant {
  readonly name: string;
  readonly source: 'file' | 'stored';
  readonly limits?: Limits;
  readonly budgets: readonly Budget[];
}

export interface Key extends Tenant {
  readonly status: 'active' | 'expired' | 'revoked';
  readonly tenant?: string;
  readonly tier?: string;
  readonly routes?: readonly string[];
  readonly trusted?: boolean | string;
  readonly expiresAt?: string;
}

export interface Listing {
  readonly total: number;
  readonly next: string | null;
}

export const DIMENSIONS = ['day', 'model', 'key', 'tenant', 'user', 'tag'] as const;

export type Dimension = (typeof DIMENSIONS)[number];

export interface Figures {
  readonly requests: number;
  readonly inputTokens: number;
  readonly cachedTokens: number;
  readonly outputTokens: number;
  readonly costUsd: number;
}

export type UsageRow = Figures & Partial<Record<Dimension, string | null>>;

export interface Usage {
  readonly from: string;
  readonly to: string;
  readonly rows: readonly UsageRow[];
  readonly total: Figures;
  readonly complete: boolean;
}

export interface Call {
  readonly model: string;
  readonly provider: string;
  readonly startMs: number;
  readonly firstTokenMs?: number;
  readonly endMs: number;
  readonly result: string;
  readonly cause?: string;
  readonly status?: number;
  readonly providerRequestId?: string;
  readonly error?: string;
  readonly costUsd: number;
}

export interface RequestRecord {
  readonly id: string;
  readonly callerRequestId?: string;
  readonly startedAt: string;
  readonly replica: string;
  readonly api: string;
  readonly route?: string;
  readonly key?: string;
  readonly tenant?: string;
  readonly user?: string;
  readonly tags?: readonly string[];
  readonly status: number;
  readonly outcome: string;
  readonly error?: string;
  readonly message?: string;
  readonly model?: string;
  readonly inputTokens?: number;
  readonly outputTokens?: number;
  readonly costUsd?: number;
  readonly firstTokenMs?: number;
  readonly durationMs?: number;
  readonly fallbacks?: readonly { readonly model: string; readonly reason: string }[];
  readonly calls: readonly Call[];
}

export interface AuditEntry {
  readonly id: string;
  readonly at: string;
  readonly action: string;
  readonly name?: string;
  readonly from?: string;
  readonly replica: string;
  readonly changes?: object;
}
