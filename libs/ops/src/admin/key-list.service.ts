import { Injectable } from '@nestjs/common';
import { digestOf, type StoredKey } from '#auth';
import { ifReadable, readKeySettings, spellKeySettings, type ApiKey, type FileKey } from '#config';
import { OpsContext } from '../ops-context.js';

interface Described {
  readonly key: ApiKey;
  readonly view: object;
}

const iso = (at: number | undefined) => (at === undefined ? undefined : new Date(at).toISOString());

/** Shows the file's keys and the stored ones alike, and never a value or its digest. */
@Injectable()
export class KeyList {
  constructor(private readonly gateway: OpsContext) {}

  names(): string[] {
    const { config, registry } = this.gateway;
    return [...config.current.auth.keys.map(({ name }) => name), ...registry.copy.keyNames()];
  }

  /** Where a name is both stored and in the file, the stored key comes first. */
  async describe(names: readonly string[]): Promise<object[]> {
    const { config, registry, standings } = this.gateway;
    const inFile = new Map(config.current.auth.keys.map((key) => [key.name, key]));
    const described = names.flatMap((name) => {
      const [stored, fileKey] = [registry.copy.key(name), inFile.get(name)];
      const isShown = stored && !(fileKey && stored.revokedAt !== undefined);
      return [...(isShown ? [ofStored(stored)] : []), ...(fileKey ? [this.ofFile(fileKey)] : [])];
    });
    const keys = described.map(({ key }) => key);
    const standing = await standings.ofKeys(keys, config.current);
    return described.map(({ view }, index) => ({ ...view, budgets: standing[index]?.budgets }));
  }

  private ofFile({ key: value, ...key }: FileKey): Described {
    const revocation = this.gateway.registry.copy.read(`revocation:${digestOf(value)}`);
    const revokedAt = revocation?.kind === 'revocation' ? revocation.revokedAt : undefined;
    const view = {
      name: key.name,
      source: 'file',
      ...stateOf(key, revokedAt),
      ...spellKeySettings(key),
    };
    return { key, view };
  }
}

function ofStored({ name, settings, createdAt, revokedAt, former = [] }: StoredKey): Described {
  const key = { name, trusted: false, ...ifReadable(() => readKeySettings(settings)) };
  const graceEnd = Math.max(0, ...former.map(({ until }) => until));
  const view = {
    name,
    source: 'stored',
    ...stateOf(key, revokedAt),
    ...settings,
    createdAt: iso(createdAt),
    formerValueEndsAt: graceEnd > Date.now() && revokedAt === undefined ? iso(graceEnd) : undefined,
  };
  return { key, view };
}

function stateOf({ expiresAt = Infinity }: ApiKey, revokedAt: number | undefined) {
  if (revokedAt !== undefined) return { status: 'revoked', revokedAt: iso(revokedAt) };
  return { status: Date.now() < expiresAt ? 'active' : 'expired' };
}
