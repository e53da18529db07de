// The provider behind every benchmark. It shares a core with the load and Redis, so it must cost
// next to nothing: the first request to a path is put to the simulator, which checks it, and every
// later one is answered with the same bytes, straight from the socket.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { startSimulator } from '#simulator';

const OWN_HEADERS = ['connection', 'keep-alive', 'content-length', 'transfer-encoding', 'date'];
const ANY_PROMPT_FITS = 10_000_000;

export async function startUpstream() {
  const simulator = await startSimulator();
  const paces = new Map();
  const replies = new Map();
  const streaming = new Set();

  async function answer(socket, { path, body, type }) {
    if (!replies.has(path)) replies.set(path, record(simulator.url + path, body, type));
    const { pieces, whole } = await replies.get(path);
    const pace = paces.get(path.split('/')[1]);
    if (pace?.paceMs) drip(socket, pieces, pace, streaming);
    else socket.write(whole);
  }

  const server = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => socket.destroy());
    readRequests(socket, (path) => !replies.has(path), answer);
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 8192 }), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  return {
    url,
    baseUrl: (type, name) => simulator.baseUrl(type, name).replace(simulator.url, url),
    /** Sets what the provider of a scenario answers, and how fast its events follow each other. */
    prepare({ name, answer: behaviour, lenient, paceMs, atOnce = 1 }) {
      simulator.script(name, { contextWindow: ANY_PROMPT_FITS, lenient, ...behaviour });
      paces.set(name, { paceMs, atOnce });
    },
    /** Paced streams that are still being written. */
    openStreams: () => streaming.size,
  };
}

/** Enough of HTTP/1.1 for clients that send a length and do not pipeline. */
function readRequests(socket, wantsBody, onRequest) {
  let start = Buffer.alloc(0);
  let request;
  socket.on('data', (data) => {
    if (!request) {
      start = start.length > 0 ? Buffer.concat([start, data]) : data;
      const end = start.indexOf('\r\n\r\n');
      if (end < 0) return;
      const head = start.latin1Slice(0, end);
      const length = /^content-length: *(\d+)/im.exec(head);
      if (!length) return void socket.end('HTTP/1.1 411 Length Required\r\n\r\n');
      const path = head.split(' ', 2)[1];
      request = { path, bytesLeft: Number(length[1]) };
      if (wantsBody(path)) {
        Object.assign(request, { body: [], type: /^content-type: *([^\r]*)/im.exec(head)?.[1] });
      }
      data = start.subarray(end + 4);
      start = start.subarray(0, 0);
    }
    request.body?.push(data);
    request.bytesLeft -= data.length;
    if (request.bytesLeft > 0) return;
    onRequest(socket, request);
    request = undefined;
  });
}

/** The simulator's reply as bytes for the wire: whole, and as one piece for each event. */
async function record(url, body, type = 'application/json') {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'anthropic-version': '2023-06-01', 'content-type': type },
    body: Buffer.concat(body),
  });
  // Latin-1 keeps each byte as it is.
  const text = Buffer.from(await response.arrayBuffer()).latin1Slice();
  const streamed = !response.headers.has('content-length');
  const head = [
    `HTTP/1.1 ${response.status} ${response.statusText}`,
    ...[...response.headers]
      .filter(([name]) => !OWN_HEADERS.includes(name))
      .map((pair) => pair.join(': ')),
    streamed ? 'transfer-encoding: chunked' : `content-length: ${text.length}`,
    'keep-alive: timeout=600',
    '\r\n',
  ].join('\r\n');

  const chunk = (event) => `${event.length.toString(16)}\r\n${event}\r\n`;
  const events = streamed ? [...eventsIn(text, response.headers), ''].map(chunk) : [text];
  const pieces = [head + events[0], ...events.slice(1)].map((piece) =>
    Buffer.from(piece, 'latin1'),
  );
  return { pieces, whole: Buffer.concat(pieces) };
}

function eventsIn(text, headers) {
  if (headers.get('content-type').startsWith('audio/')) return text.match(/[^]{1,16384}/g);
  if (!headers.get('content-type').endsWith('.eventstream')) {
    return text.split(/(?<=}\r\n\r\n|}\n\n|}\n(?!\n))/);
  }
  // Each of AWS's frames starts with its length.
  const frames = [];
  for (let at = 0; at < text.length; at += frames.at(-1).length) {
    frames.push(text.slice(at, at + Buffer.from(text.slice(at, at + 4), 'latin1').readUInt32BE()));
  }
  return frames;
}

function drip(socket, pieces, { paceMs, atOnce }, streaming) {
  if (socket.destroyed) return;
  let sent = 0;
  const finish = () => {
    clearInterval(timer);
    socket.off('close', finish);
    streaming.delete(socket);
  };
  // Timers run late, so the clock says what is due, and a stream always takes as long.
  const began = performance.now();
  const send = () => {
    const due = Math.min(pieces.length, Math.round((performance.now() - began) / paceMs) + atOnce);
    socket.cork();
    while (sent < due) socket.write(pieces[sent++]);
    socket.uncork();
    if (sent === pieces.length) finish();
  };
  const timer = setInterval(send, paceMs);
  socket.on('close', finish);
  streaming.add(socket);
  send();
}
