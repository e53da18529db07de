import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

const handedOut = new Set();

/**
 * A loopback port that nothing listens on. It lies below the range that the system gives to outgoing
 * connections and to port 0, so it stays free while its server restarts, and so that a Redis Cluster
 * node can add 10,000 to it.
 */
export async function freePort() {
  for (;;) {
    const port = randomInt(12_000, 22_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await canListen(port)) return port;
  }
}

function canListen(port) {
  return new Promise((resolve, reject) => {
    const server = createServer();
    server.once('error', (error) => (error.code === 'EADDRINUSE' ? resolve(false) : reject(error)));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
