import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { Config } from '#config';
import { GatewayError, Log, unavailable, type Caller } from '#core';
import { ANONYMOUS, callerOfKey, onBehalfOf, type Check } from './callers.js';
import {
  bearerOf,
  credentialsOf,
  digestOf,
  KEY_PREFIX,
  LONGEST_CREDENTIAL,
} from './credentials.js';
import { KeySet } from './key-set.js';
import { LoginThrottle } from './login-throttle.service.js';
import { Registry } from './registry/registry.service.js';
import { looksLikeToken, TokenVerifier } from './token-verifier.js';
import { refuseWebPages } from './web-pages.js';

/** The keys and tokens that one config accepts. */
interface Verifiers {
  /** By the digest of the key. */
  readonly keys: ReadonlyMap<string, Check>;
  readonly tokens?: TokenVerifier;
}

/** Says who is calling. A refusal is a `GatewayError`, thrown or as a rejection. */
@Injectable()
export class Authenticator {
  private readonly verifiers = new WeakMap<Config, Verifiers>();
  /** Outlives a reload, so that one during an outage of the JWKS loses no keys. */
  private keySet?: KeySet;

  constructor(
    private readonly throttle: LoginThrottle,
    private readonly registry: Registry,
    private readonly log: Log,
  ) {}

  /** Answers at once for a good key, and where there is no auth. */
  identify(
    headers: IncomingHttpHeaders,
    remoteAddress: string | undefined,
    config: Config,
  ): Caller | Promise<Caller> {
    const { required, hasStoredKeys } = config.auth;
    if (!required) {
      refuseWebPages(headers, config);
      // `dev` can make keys without requiring one.
      if (!hasStoredKeys) return onBehalfOf(ANONYMOUS, headers, config);
    }

    const { keys, tokens } = this.verifiersOf(config);
    const credentials = credentialsOf(headers);
    if (credentials.length === 0 && required) {
      const message = 'No API key was sent. Send it as "Authorization: Bearer KEY" or x-api-key.';
      throw new GatewayError('unauthorized', message);
    }
    if (credentials.some(({ length }) => length > LONGEST_CREDENTIAL)) {
      const reason = `The API key or token is longer than ${LONGEST_CREDENTIAL} characters.`;
      return this.throttle.refuse(reason, remoteAddress);
    }
    let problem: string | undefined;
    for (const credential of credentials) {
      const check = this.checkKey(digestOf(credential), keys);
      if (check && 'caller' in check) {
        const { caller } = check;
        return caller.key?.trusted ? onBehalfOf(caller, headers, config) : caller;
      }
      problem ??= check?.problem;
    }
    if (!required && problem === undefined) return onBehalfOf(ANONYMOUS, headers, config);

    const token = credentials.find(looksLikeToken);
    if (!tokens || !token) return this.refuseKey(problem, credentials, remoteAddress);
    return tokens
      .check(token)
      .then((check) =>
        'caller' in check ? check.caller : this.throttle.refuse(check.problem, remoteAddress),
      );
  }

  checkAdmin(
    headers: IncomingHttpHeaders,
    remoteAddress: string | undefined,
    { auth: { adminKey } }: Config,
  ): void | Promise<void> {
    if (!adminKey) {
      throw new GatewayError('not_found', 'The admin API is off. Set auth.adminKey to turn it on.');
    }
    const bearer = bearerOf(headers);
    if (!bearer) {
      throw new GatewayError('unauthorized', 'Send the admin key as "Authorization: Bearer KEY".');
    }
    if (digestOf(bearer) === digestOf(adminKey)) return;
    return this.throttle.refuse('The admin key is not valid.', remoteAddress);
  }

  /** Undefined for a key that is not known. */
  private checkKey(digest: string, fileKeys: Verifiers['keys']): Check | undefined {
    const check = this.registry.copy.check(digest) ?? fileKeys.get(digest);
    const expiresAt = check && 'caller' in check ? check.caller.key?.expiresAt : undefined;
    if (expiresAt === undefined || Date.now() < expiresAt) return check;
    return { problem: `The API key expired at ${new Date(expiresAt).toISOString()}.` };
  }

  private refuseKey(
    problem: string | undefined,
    credentials: readonly string[],
    remoteAddress: string | undefined,
  ): Promise<never> {
    const mayBeStored = credentials.some((credential) => credential.startsWith(KEY_PREFIX));
    // Clients give up on a 401, and retry a 503, which another replica may then take.
    if (problem === undefined && mayBeStored && !this.registry.isLoaded) {
      const message = 'This replica has not been able to read the keys yet. Try again shortly.';
      throw unavailable(message);
    }
    return this.throttle.refuse(problem ?? 'The API key is not valid.', remoteAddress);
  }

  private verifiersOf(config: Config): Verifiers {
    return this.verifiers.getOrInsertComputed(config, ({ auth: { keys, jwt } }) => ({
      keys: new Map(keys.map((key) => [digestOf(key.key), { caller: callerOfKey(key) }])),
      tokens: jwt && new TokenVerifier(jwt, this.keySetAt(jwt.jwksUrl), config),
    }));
  }

  private keySetAt(url: string): KeySet {
    if (this.keySet?.url !== url) this.keySet = new KeySet(url, this.log);
    return this.keySet;
  }
}
