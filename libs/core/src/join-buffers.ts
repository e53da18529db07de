/** `Buffer.concat`, without its copy when there is only one. */
export function joinBuffers(chunks: readonly Buffer[]): Buffer {
  return chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
}

const scratch = Buffer.allocUnsafeSlow(256 * 1024);

/** The same, but valid only until the next call, which spares the collector a buffer each time. */
export function joinBuffersBriefly(chunks: readonly Buffer[]): Buffer {
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  if (chunks.length === 1 || length > scratch.length) return joinBuffers(chunks);
  let at = 0;
  for (const chunk of chunks) {
    scratch.set(chunk, at);
    at += chunk.length;
  }
  return scratch.subarray(0, length);
}
