import type { ServerResponse } from 'node:http';

/** Well under a socket's high-water mark, so that a write of this size never calls for a pause. */
const SHORT_LENGTH = 4096;

/**
 * Adds to a body of which a part has been written already. Node queues an HTTP chunk as four pieces
 * and gathers them a tick later, which for a model's few words costs more than framing them here.
 */
export function writeChunk(response: ServerResponse, text: string): void {
  // A pipelined reply has no socket until its turn, and one to HTTP/1.0 has no chunks.
  const socket = response.chunkedEncoding && !response.writableEnded ? response.socket : null;
  // It must not overtake bytes that are queued, and behind them Node can tell that the caller is too slow.
  if (socket?.writable && response.writableLength === 0 && text.length <= SHORT_LENGTH) {
    socket.write(`${Buffer.byteLength(text).toString(16)}\r\n${text}\r\n`);
  } else response.write(text);
}
