import type { IncomingMessage } from 'node:http';
import { endOfTurn, GatewayError, joinBuffers } from '#core';

/**
 * Reads a body once its sender is known, so that a stranger cannot make us hold one. After a refusal
 * the rest is read and thrown away: a client still sending would see a closed socket, not the 413.
 */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const { 'content-length': length, 'content-encoding': encoding = 'identity' } = request.headers;
  if (Number(length) > maxBytes) throw tooLarge(maxBytes);
  if (encoding.toLowerCase() !== 'identity') {
    throw new GatewayError('unsupported_media_type', 'Send the body without a Content-Encoding.');
  }

  // By then a small body has come whole, and is taken without the cost of a flowing stream.
  await endOfTurn();
  if (request.destroyed) throw callerLeft();
  if (!request.complete) return gather(request, maxBytes);
  if (request.readableLength > maxBytes) throw tooLarge(maxBytes);
  return (request.read() as Buffer | null) ?? Buffer.alloc(0);
}

function gather(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= maxBytes) chunks.push(chunk);
      else if (chunks.splice(0).length > 0 || bytes === chunk.length) reject(tooLarge(maxBytes));
    });
    request.on('end', () => resolve(joinBuffers(chunks.splice(0))));
    request.on('error', () => reject(callerLeft()));
  });
}

export function callerLeft(): GatewayError {
  return new GatewayError('caller_left', 'The caller closed the connection.');
}

function tooLarge(maxBytes: number): GatewayError {
  return new GatewayError(
    'body_too_large',
    `The body is larger than the limit of ${maxBytes} bytes.`,
  );
}
