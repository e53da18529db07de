import { Injectable } from '@nestjs/common';
import { digestOf, makeKey, type Entry, type StoredKey } from '#auth';
import { checkKeySettings, readKeySettings, type FileKey } from '#config';
import { GatewayError, type JsonObject } from '#core';
import { isObject } from '#protocol';
import { OpsContext } from '../ops-context.js';

const MOST_FORMER_VALUES = 10;

/** Makes, changes, rotates and revokes keys, for the whole fleet. */
@Injectable()
export class KeyChanges {
  constructor(private readonly gateway: OpsContext) {}

  /** Gives the key's value, as does `rotate`. It is kept nowhere. */
  async create(name: string, given: JsonObject): Promise<string> {
    const { registry, config, isDev } = this.gateway;
    if (!config.current.auth.required && !isDev) {
      throw conflict(
        'This gateway lets anyone in, so a key would limit nobody. Add `auth.keys: []` to the config.',
      );
    }
    const key = makeKey();
    await registry.change(() => {
      const settings = this.checked(patched({}, given));
      const earlier = registry.copy.key(name);
      if (this.fileKey(name) ?? (earlier && earlier.revokedAt === undefined)) {
        throw conflict('Another key has this name.');
      }
      return { kind: 'key', name, settings, digest: digestOf(key), createdAt: Date.now() };
    });
    return key;
  }

  async change(name: string, patch: JsonObject): Promise<void> {
    await this.gateway.registry.change(() => {
      const stored = this.changeable(name);
      return { ...stored, settings: this.checked(patched(stored.settings, patch)) };
    });
  }

  /** No earlier value outlasts this grace, so a rotation without one ends them all. */
  async rotate(name: string, graceMs: number): Promise<string> {
    const key = makeKey();
    await this.gateway.registry.change(() => {
      const stored = this.changeable(name);
      // Without a grace, no replica's clock may give it one.
      const end = graceMs > 0 ? Date.now() + graceMs : 0;
      const former = [...(stored.former ?? []), { digest: stored.digest, until: end }]
        .map(({ digest, until }) => ({ digest, until: Math.min(until, end) }))
        .slice(-MOST_FORMER_VALUES);
      return { ...stored, digest: digestOf(key), former };
    });
    return key;
  }

  /** False if Redis did not answer. The key is then revoked here, and elsewhere once Redis is back. */
  async revoke(name: string): Promise<boolean> {
    const { registry } = this.gateway;
    try {
      await registry.syncOrThrow();
      for (const plan of this.revocationsOf(name)) await registry.change(plan);
      return true;
    } catch (error) {
      if (!(error instanceof GatewayError && error.code === 'overloaded')) throw error;
      for (const plan of this.revocationsOf(name, error)) registry.changeHere(plan());
      return false;
    }
  }

  /** A file may come to hold a stored key's name, and then there are two. */
  private revocationsOf(name: string, ifNone = noSuchKey()): (() => Entry)[] {
    const { copy } = this.gateway.registry;
    const [inFile, stored] = [this.fileKey(name), copy.key(name)];
    const revokedAt = Date.now();
    const plans: (() => Entry)[] = [];
    if (inFile) {
      plans.push(() => ({ kind: 'revocation', name, digest: digestOf(inFile.key), revokedAt }));
    }
    if (stored) plans.push(() => ({ revokedAt, ...(copy.key(name) ?? stored) }));
    if (plans.length === 0) throw ifNone;
    return plans;
  }

  private changeable(name: string): StoredKey {
    const stored = this.gateway.registry.copy.key(name);
    if (stored && stored.revokedAt === undefined) return stored;
    if (this.fileKey(name)) throw conflict('This key comes from the config file. Change it there.');
    throw stored ? conflict('This key has been revoked. Make a new one.') : noSuchKey();
  }

  private fileKey(name: string): FileKey | undefined {
    return this.gateway.config.current.auth.keys.find((key) => key.name === name);
  }

  private checked(settings: JsonObject): JsonObject {
    checkKeySettings(readKeySettings(settings), this.gateway.config.current);
    return settings;
  }
}

/** Null removes a setting. Limits change one by one, so that raising one does not lift the others. */
function patched(settings: JsonObject, patch: JsonObject): JsonObject {
  const merged = { ...settings, ...patch };
  if (isObject(patch.limits)) {
    merged.limits = withoutNulls({ ...(settings.limits as object | undefined), ...patch.limits });
  }
  return withoutNulls(merged);
}

function withoutNulls(json: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(json).filter(([, value]) => value !== null));
}

function conflict(message: string): GatewayError {
  return new GatewayError('conflict', message);
}

export function noSuchKey(): GatewayError {
  return new GatewayError('not_found', 'There is no key of this name.');
}
