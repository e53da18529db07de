import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { tempDir } from './cleanup.js';

/** The paths of a self-signed certificate for this machine's loopback names, and of its key. */
export async function makeCertificate() {
  const dir = tempDir();
  const [certificate, key] = [join(dir, 'tls.crt'), join(dir, 'tls.key')];
  await promisify(execFile)('openssl', [
    ...'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost'.split(' '),
    ...['-addext', 'subjectAltName=DNS:localhost,DNS:provider.localhost,IP:127.0.0.1'],
    ...['-keyout', key, '-out', certificate],
  ]);
  return { certificate, key };
}
