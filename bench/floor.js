// The least that a Node gateway can do: read a request, forward it, and relay the reply.
//   node floor.js PORT UPSTREAM_URL
import { createServer } from 'node:http';
import { Pool } from 'undici';

const [port, upstream] = process.argv.slice(2);
const pool = new Pool(upstream);

createServer((request, response) => {
  const parts = [];
  request.on('data', (part) => parts.push(part));
  request.on('end', () => {
    const call = {
      method: 'POST',
      path: request.url,
      headers: { 'content-type': request.headers['content-type'] },
      body: Buffer.concat(parts),
    };
    const relay = ({ statusCode, headers }) =>
      response.writeHead(statusCode, { 'content-type': headers['content-type'] });
    pool.stream(call, relay).catch(() => response.destroy());
  });
}).listen(Number(port), '127.0.0.1');
