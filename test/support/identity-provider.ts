import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { exportJWK, generateKeyPair, SignJWT, type JWK } from 'jose';
import { onCleanup } from './cleanup.js';

export type IdentityProvider = Awaited<ReturnType<typeof startIdentityProvider>>;

/** Serves a JWKS on loopback, and signs tokens with its newest key. */
export async function startIdentityProvider() {
  const keys: JWK[] = [];
  const state = { status: 200, fetches: 0 };
  const server = createServer((_request, response) => {
    state.fetches++;
    response.writeHead(state.status, { connection: 'close' }).end(JSON.stringify({ keys }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onCleanup(() => server.close());
  const { port } = server.address() as AddressInfo;
  const jwt = {
    jwksUrl: `http://127.0.0.1:${port}/jwks`,
    issuer: 'https://id.test',
    audience: 'seawall',
  };

  async function addKey() {
    const { publicKey, privateKey } = await generateKeyPair('ES256');
    const kid = randomUUID();
    keys.push({ ...(await exportJWK(publicKey)), kid });
    return { privateKey, kid };
  }
  let signer = await addKey();

  return {
    /** For `auth.jwt`. */
    jwt,
    state,
    rotate: async () => void (signer = await addKey()),
    sign(claims: Record<string, unknown> = {}) {
      const exp = Math.floor(Date.now() / 1000) + 86_400;
      return new SignJWT({ iss: jwt.issuer, aud: jwt.audience, sub: 'ann', exp, ...claims })
        .setProtectedHeader({ alg: 'ES256', kid: signer.kid })
        .sign(signer.privateKey);
    },
  };
}
