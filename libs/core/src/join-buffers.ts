/** `Buffer.concat`, without its copy when there is only one. */
export function joinBuffers(chunks: readonly Buffer[]): Buffer {
  return chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
}
