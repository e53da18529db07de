import { createHash } from 'node:crypto';
import type { Headers, OutgoingCall } from '../../vendor.js';
import { Credentials } from '../credentials.js';

const credentials = new Credentials(async () => {
  const { defaultProvider } = await import('@aws-sdk/credential-provider-node');
  return defaultProvider();
});

const loadSigner = () =>
  Promise.all([import('@smithy/signature-v4'), import('@smithy/core/checksum')]);
let signerModules: ReturnType<typeof loadSigner> | undefined;

/** Signs a call's final bytes with SigV4. */
export async function sign({ url, body }: OutgoingCall, region: string): Promise<Headers> {
  // Before any wait, since the caller may leave, and its bytes are then freed.
  const digest = createHash('sha256');
  for (const piece of [body].flat()) digest.update(piece);
  const { host, hostname, protocol, pathname: path, searchParams } = new URL(url);
  const headers = {
    host,
    'content-type': 'application/json',
    'x-amz-content-sha256': digest.digest('hex'),
  };

  const [{ SignatureV4 }, { Sha256 }] = await (signerModules ??= loadSigner());
  const signer = new SignatureV4({
    service: 'bedrock',
    region,
    credentials: await credentials.get(),
    sha256: Sha256,
  });
  const query = Object.fromEntries(searchParams);
  return (await signer.sign({ method: 'POST', protocol, hostname, path, query, headers })).headers;
}
