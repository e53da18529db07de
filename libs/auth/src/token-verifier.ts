import { errors, jwtVerify, type JWTPayload } from 'jose';
import { LRUCache } from 'lru-cache';
import { tenantNamed, type Config, type JwtSettings } from '#config';
import { GatewayError, type Caller } from '#core';
import { callerOf, LONGEST_NAME, tierNamed, type Check } from './callers.js';
import { digestOf } from './credentials.js';
import type { KeySet } from './key-set.js';

const JWT_SHAPE = /^[\w-]+\.[\w-]+\.[\w-]*$/;
const CLOCK_TOLERANCE_SECONDS = 5;
/** A signature costs more CPU than the rest of a request, so a good token is remembered a while. */
const REMEMBERED_MS = 60_000;
const MOST_REMEMBERED = 10_000;

export function looksLikeToken(credential: string): boolean {
  return JWT_SHAPE.test(credential);
}

/** Turns JWTs into callers, under one config. */
export class TokenVerifier {
  private readonly verified = new LRUCache<string, { caller: Caller; until: number }>({
    max: MOST_REMEMBERED,
  });

  constructor(
    private readonly settings: JwtSettings,
    private readonly keySet: KeySet,
    private readonly config: Config,
  ) {}

  /** Rejects only when the JWKS is unavailable. */
  async check(token: string): Promise<Check> {
    const digest = digestOf(token);
    const known = this.verified.get(digest);
    if (known && Date.now() < known.until) return known;

    const { issuer, audience } = this.settings;
    let claims: JWTPayload;
    try {
      ({ payload: claims } = await jwtVerify(token, this.keySet.keyFor, {
        issuer,
        audience,
        requiredClaims: ['exp', 'sub'],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      }));
    } catch (error) {
      if (error instanceof GatewayError) throw error;
      return { problem: problemOf(error) };
    }
    const check = this.callerOf(claims);
    const until = Math.min(Date.now() + REMEMBERED_MS, (claims.exp ?? 0) * 1000);
    if ('caller' in check) this.verified.set(digest, { caller: check.caller, until });
    return check;
  }

  private callerOf(claims: JWTPayload): Check {
    const { issuer, tierClaim, tenantClaim, routes } = this.settings;
    const user = nameFrom(claims.sub);
    if (user === undefined) return { problem: badClaim('sub') };
    const claimedTenant =
      tenantClaim === undefined ? undefined : (claims[tenantClaim] ?? undefined);
    const tenant = tenantNamed(nameFrom(claimedTenant), this.config);
    // Ignoring a tenant claim that cannot be read would lift that tenant's limits.
    if (tenantClaim && claimedTenant && tenant === undefined) {
      return { problem: badClaim(tenantClaim) };
    }
    const tier = tierNamed(claims[tierClaim], this.config);
    const credentialId = `jwt:${JSON.stringify(issuer)}:${user}`;
    return { caller: callerOf(credentialId, { user, tier, tenant, routes }) };
  }
}

function nameFrom(claim: unknown): string | undefined {
  const name = typeof claim === 'number' ? String(claim) : claim;
  return typeof name === 'string' && name !== '' && name.length <= LONGEST_NAME ? name : undefined;
}

function badClaim(claim: string): string {
  return `The token's "${claim}" claim is missing or not accepted.`;
}

function problemOf(error: unknown): string {
  if (error instanceof errors.JWTExpired) return 'The token has expired.';
  if (error instanceof errors.JWTClaimValidationFailed) return badClaim(error.claim);
  return 'The token is not signed by a key of the identity provider.';
}
