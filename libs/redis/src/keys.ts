import { hash } from 'node:crypto';

/** Raise this only with a way to read the old keys: spend and usage outlive a release. */
const FORMAT_VERSION = 'v1';

/** 132 bits, so that no caller can find an id that shares another's key. */
export function shortDigestOf(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 22);
}

/** Every Redis key's name. Names from the config stay readable; ids from callers are hashed. */
export class Keys {
  private readonly base: string;
  /** One script charges several subjects, so on a Cluster their keys must share a slot. */
  private readonly limitsBase: string;

  constructor(prefix: string) {
    this.base = `${prefix}:${FORMAT_VERSION}`;
    this.limitsBase = `${this.base}:{limits}`;
  }

  /** Ends in a hash tag, so keys made by adding a suffix share its slot. */
  breaker(modelId: string): string {
    return `${this.base}:breaker:{${modelId}}`;
  }

  session(callerId: string, routeId: string, sessionId: string): string {
    return `${this.base}:session:${shortDigestOf(JSON.stringify([callerId, routeId, sessionId]))}`;
  }

  cache(digest: string): string {
    return `${this.base}:cache:${digest}`;
  }

  /** A stored response, one of its items, or a run of its earlier turns. */
  response(name: string): string {
    return `${this.base}:response:${shortDigestOf(name)}`;
  }

  /** The index of what sessions, stored responses and cached answers take up. One script keeps its four parts in step. */
  storageIndex(): string[] {
    return ['items', 'expiries', 'totals', 'evictable'].map(
      (part) => `${this.base}:{stored}:${part}`,
    );
  }

  /** One limit of one subject. `name` is a caller's id for a user, else a name from the config. */
  limit(kind: string, scope: string, name: string): string {
    return `${this.limitsBase}:${kind}:${scope}:${scope === 'user' ? shortDigestOf(name) : name}`;
  }

  reservation(id: string): string {
    return `${this.limitsBase}:reservation:${id}`;
  }

  /** `day` is a UTC date, as in 2027-01-31. */
  usage(day: string): string {
    return `${this.base}:{usage}:day:${day}`;
  }

  /** The parts of that day's usage that have a user or tags. */
  usageDetail(day: string): string {
    return `${this.base}:{usage}:detail:${day}`;
  }

  /** Matches each subject's spend in a month, and on its days. */
  spendPattern(month: string): string {
    return `${this.limitsBase}:spend:${month}*`;
  }

  /** The number of the last batch of uncapped spend that Redis took from one replica. */
  spendWriter(writerId: string): string {
    return `${this.limitsBase}:writer:${writerId}`;
  }

  /** What replicas have put back into an emptied Redis. */
  restoredSpend(): string {
    return `${this.limitsBase}:restored`;
  }

  /** The month since which spend is counted without a cap too. */
  countedSince(): string {
    return `${this.limitsBase}:counted-since`;
  }

  /** Stored keys, tenants and revocations; the order of their changes; how far each replica has read. */
  registry(): string[] {
    return ['entries', 'changes', 'readers'].map((part) => `${this.base}:{registry}:${part}`);
  }

  /** What each replica last said of itself, for the console. */
  replicaReports(): string {
    return `${this.base}:replica-reports`;
  }

  audit(): string {
    return `${this.base}:audit`;
  }

  /** One shelf of request records. One script keeps its four parts in step. */
  records(shelf: string): string[] {
    return ['batches', 'by-time', 'by-owner', 'sizes'].map(
      (part) => `${this.base}:{records}:${shelf}:${part}`,
    );
  }

  notice(name: string): string {
    return `${this.base}:notice:${name}`;
  }

  bornAt(): string {
    return `${this.limitsBase}:born-at`;
  }

  /** In the limits' slot, so that the heartbeat tests the very server that admissions need. */
  replicas(): string {
    return `${this.limitsBase}:replicas`;
  }

  retryBudget(count: 'calls' | 'retries', second: number): string {
    return `${this.base}:retry-budget:${count}:${second}`;
  }

  failedLogins(address: string): string {
    return `${this.base}:failed-logins:${shortDigestOf(address)}`;
  }

  /** A pub/sub channel, not a key. */
  hints(): string {
    return `${this.base}:hints`;
  }
}
