import { ifReadable, readKeySettings, readLimits, type ApiKey, type Limits } from '#config';
import { callerOfKey, type Check } from '../callers.js';
import { decodeEntry, versionOf, type Entry, type StoredKey } from './entries.js';

const REVOKED: Check = { problem: 'The API key has been revoked.' };
const ROTATED: Check = { problem: 'The API key has been replaced by a newer one.' };
const UNREADABLE: Check = { problem: 'The API key has settings that this release cannot read.' };
/** Keeps the sum of versions a whole number that Lua holds exactly. The write script has the same figure. */
const MODULUS = 2 ** 48;

/** A key that has been used here. */
interface UsedKey extends Pick<StoredKey, 'digest' | 'former'> {
  readonly check: Check;
}

/** A replica's copy of every entry. They stay text until they are used, so that 100,000 keys take little room. */
export class RegistryCopy {
  /** By id. */
  readonly texts = new Map<string, string>();
  readonly tenants = new Map<string, Limits>();
  /** Counts up when `tenants` or `hasKeys` changes. */
  settingsVersion = 0;
  private readonly idsByDigest = new Map<string, string>();
  private readonly used = new Map<string, UsedKey>();
  private readonly revokedDigests = new Set<string>();
  private sumOfVersions = 0;

  get hasKeys(): boolean {
    return this.idsByDigest.size > 0;
  }

  /** Equal to Redis's when the two hold the same. */
  get checksum(): string {
    return `${this.texts.size} ${this.sumOfVersions}`;
  }

  /** Undefined for a value that the registry does not know. */
  check(digest: string): Check | undefined {
    if (this.revokedDigests.has(digest)) return REVOKED;
    const id = this.idsByDigest.get(digest);
    if (id === undefined) return undefined;
    const key = this.used.getOrInsertComputed(id, () => useKey(this.read(id) as StoredKey));
    if (digest === key.digest) return key.check;
    const former = key.former?.find((value) => value.digest === digest);
    return former && Date.now() < former.until ? key.check : ROTATED;
  }

  key(name: string): StoredKey | undefined {
    return this.read(`key:${name}`) as StoredKey | undefined;
  }

  read(id: string): Entry | undefined {
    return decodeEntry(this.texts.get(id));
  }

  keyNames(): string[] {
    const ids = this.texts.keys().filter((id) => id.startsWith('key:'));
    return ids.map((id) => id.slice('key:'.length)).toArray();
  }

  *keysInUse(): Generator<ApiKey> {
    for (const { check } of this.used.values()) {
      if ('caller' in check && check.caller.key) yield check.caller.key;
    }
  }

  /** Takes the entry if it is newer than the one here, and says whether it was. */
  merge(id: string, text: string): boolean {
    const earlier = this.texts.get(id);
    const rise = versionOf(text) - versionOf(earlier);
    if (rise <= 0) return false;
    this.sumOfVersions = (this.sumOfVersions + rise) % MODULUS;
    this.texts.set(id, text);
    this.index(id, decodeEntry(text), decodeEntry(earlier));
    return true;
  }

  private index(id: string, entry: Entry | undefined, earlier: Entry | undefined): void {
    const { hasKeys } = this;
    this.used.delete(id);
    for (const digest of digestsOf(earlier)) this.idsByDigest.delete(digest);
    for (const digest of digestsOf(entry)) this.idsByDigest.set(digest, id);
    if (entry?.kind === 'revocation') this.revokedDigests.add(entry.digest);
    if (entry?.kind === 'tenant') {
      const limits = entry.limits && ifReadable(() => readLimits(entry.limits));
      if (limits) this.tenants.set(entry.name, limits);
      else this.tenants.delete(entry.name);
    }
    if (entry?.kind === 'tenant' || hasKeys !== this.hasKeys) this.settingsVersion++;
  }
}

function digestsOf(entry: Entry | undefined): string[] {
  if (entry?.kind !== 'key') return [];
  return [entry, ...(entry.former ?? [])].map(({ digest }) => digest);
}

function useKey({ name, settings, digest, former, revokedAt }: StoredKey): UsedKey {
  if (revokedAt !== undefined) return { digest, former, check: REVOKED };
  const key = ifReadable(() => ({ name, ...readKeySettings(settings) }));
  return { digest, former, check: key ? { caller: callerOfKey(key) } : UNREADABLE };
}
