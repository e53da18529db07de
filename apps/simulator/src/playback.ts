import type { Behaviour, Fault } from './behaviour.js';
import type { Frames } from './frames.js';
import type { Failure } from './vendor.js';
import { JSON_TYPE, type Wire } from './wire.js';

/** How a 200 is to be delivered. */
export interface Delivery {
  readonly headers: Record<string, string>;
  readonly firstTokenDelayMs: number;
  readonly chunkDelayMs?: number;
  readonly fault?: Fault;
  readonly afterChunks?: number;
  readonly inside?: Behaviour['inside'];
  readonly callDelayMs?: number;
  readonly pingMs?: number;
  /** What `error_in_200` reports. */
  readonly failure: Failure;
}

const STREAM_TYPES = { sse: 'text/event-stream; charset=utf-8', ndjson: 'application/x-ndjson' };
const GARBAGE = '{"oops":<\u0001garbled';
const GARBLED_EVENTS = {
  sse: (event: string) => event.replace(/^data: .*(?=(?:\r?\n){2}$)/m, `data: ${GARBAGE}`),
  ndjson: () => `${GARBAGE}\n`,
};

/** Faults that end a stream early, with the chunks that get through by default. */
const BREAKS_AFTER: Partial<Record<Fault, number>> = {
  error_in_200: 0,
  cut: 2,
  no_finish: 2,
  stall: 2,
};

export async function playStream(wire: Wire, frames: Frames, given: Delivery): Promise<void> {
  const delivery = placeFault(frames, given);
  const { fault, pingMs = Infinity } = delivery;
  const encode = frames.binary?.encode ?? String;
  const wait = async (ms = 0) => {
    let left = ms;
    for (; left > pingMs && !wire.closed; left -= pingMs) {
      await wire.wait(pingMs);
      await wire.write(encode(frames.ping));
    }
    await wire.wait(left);
  };
  const type = frames.binary?.type ?? STREAM_TYPES[frames.format];
  wire.head(200, { 'content-type': type, ...delivery.headers });
  if (fault === 'cut_after_headers') return wire.cut();
  // Ollama has no opening, and so sends no headers before its first chunk.
  if (frames.opening) await wire.write(encode(frames.opening));
  await wait(delivery.firstTokenDelayMs);

  const firstOfCall = frames.parts.indexOf('tool_call');
  for (const [index, chunk] of chunksToSend(frames, delivery).entries()) {
    if (index > 0) await wait(delivery.chunkDelayMs);
    if (wire.closed) return;
    await wire.write(encode(chunk));
    if (index === firstOfCall) await wait(delivery.callDelayMs);
  }

  if (fault === 'cut') await wire.cut();
  else if (fault !== 'stall') wire.end(encode(endingOf(frames, delivery)));
  else {
    wire.flush();
    if (pingMs < Infinity) await wait(Infinity);
  }
}

function placeFault({ parts }: Frames, delivery: Delivery): Delivery {
  if (!delivery.inside) return delivery;
  const [first, last] = [parts.indexOf(delivery.inside), parts.lastIndexOf(delivery.inside)];
  if (first < 0) return { ...delivery, fault: undefined };
  return { ...delivery, afterChunks: first + Math.ceil((last - first + 1) / 2) };
}

function endingOf(frames: Frames, { fault, failure }: Delivery): string {
  if (fault === 'no_finish') return '';
  if (fault === 'error_in_200') return frames.errorEvent(failure);
  return fault === 'no_end_marker' ? frames.closing : frames.closing + frames.endMarker;
}

function chunksToSend({ chunks, format }: Frames, { fault, afterChunks }: Delivery): string[] {
  if (fault === 'garbled') {
    const at = Math.min(afterChunks ?? 2, chunks.length - 1);
    return chunks.map((chunk, index) => (index === at ? GARBLED_EVENTS[format](chunk) : chunk));
  }
  const byDefault = fault && BREAKS_AFTER[fault];
  return byDefault === undefined ? chunks : chunks.slice(0, afterChunks ?? byDefault);
}

/** An unstreamed reply has no chunks, so its faults strike in the middle of the body. */
export async function playWhole(wire: Wire, body: string, delivery: Delivery): Promise<void> {
  const headers = { 'content-type': JSON_TYPE, ...delivery.headers };
  const { fault } = delivery;
  const firstHalf = body.slice(0, body.length >> 1);

  if (fault === 'cut_after_headers' || fault === 'cut' || fault === 'stall') {
    wire.head(200, { ...headers, 'content-length': Buffer.byteLength(body) });
    if (fault !== 'cut_after_headers') await wire.write(firstHalf);
    if (fault !== 'stall') await wire.cut();
  } else if (fault === 'no_finish') wire.send(200, headers, firstHalf);
  else if (fault === 'garbled') wire.send(200, headers, firstHalf + GARBAGE);
  else wire.send(200, headers, body);
}

export async function playRaw(
  wire: Wire,
  { status = 200, headers, body, bodyEncoding, splitBytes }: NonNullable<Behaviour['raw']>,
  chunkDelayMs = 0,
): Promise<void> {
  const bytes = Buffer.from(body, bodyEncoding);
  const size = splitBytes ?? bytes.length;
  wire.head(status, { 'content-type': JSON_TYPE, ...headers });
  for (let at = 0; at < bytes.length && !wire.closed; at += size) {
    await wire.write(bytes.subarray(at, at + size));
    // Writes made in one turn of the event loop would leave together.
    await new Promise(setImmediate);
    await wire.wait(chunkDelayMs);
  }
  wire.end();
}
