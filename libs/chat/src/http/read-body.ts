import type { IncomingMessage } from 'node:http';
import { endOfPass, GatewayError, paceRead, type BufferShare, type RequestBytes } from '#core';

/** Up to this, Node holds a body for us without pausing the socket. */
const SMALL_BODY_BYTES = 16_000;

/** Reads a body once its sender is known, so that a stranger cannot make us hold one. */
export async function readBody(
  request: IncomingMessage,
  body: RequestBytes,
  maxBytes: number,
  bufferShare: BufferShare,
): Promise<void> {
  const length = request.headers['content-length'];
  const declared = length === undefined ? undefined : Number(length);
  if (declared !== undefined && declared > maxBytes) throw tooLarge(maxBytes);
  // All of it at once, so that uploads cannot each get halfway and then all be refused.
  bufferShare.takeOrThrow(declared ?? 0);

  // A small body has usually arrived whole by then, and is taken without the cost of a flowing stream.
  const isSmall = declared !== undefined && declared <= SMALL_BODY_BYTES;
  if (isSmall) await endOfPass();
  if (request.destroyed) throw callerLeft();
  if (isSmall && request.complete) {
    body.add((request.read() as Buffer | null) ?? Buffer.alloc(0), declared);
    return;
  }
  await new Promise<void>((resolve, reject) => {
    const add = (chunk: Buffer) => {
      const refusal =
        body.length + chunk.length > maxBytes
          ? tooLarge(maxBytes)
          : bufferShare.take(declared === undefined ? chunk.length : 0);
      if (refusal) {
        abandon(refusal);
        return;
      }
      paceRead(request, chunk.length, body.length);
      body.add(chunk, declared);
    };
    const abandon = (error: GatewayError) => {
      request.off('data', add);
      reject(error);
    };
    request
      .on('data', add)
      .on('end', resolve)
      .on('error', () => abandon(callerLeft()));
  });
}

/** For the rest of a refused body. A client that is still sending would see a closed socket, and not the refusal. */
export function discardBody(request: IncomingMessage): void {
  if (request.complete) return;
  let bytes = 0;
  request.on('data', ({ length }: Buffer) => paceRead(request, length, (bytes += length)));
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
