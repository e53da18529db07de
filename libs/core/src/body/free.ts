/** Smaller buffers may be slices of Node's shared pool, and cost the collector little. */
const LEAST_FREED_BYTES = 32 * 1024;

/**
 * Gives a buffer's memory back now, and leaves every view of it empty. Left to the collector, each
 * few dozen megabytes of bodies would cost a full collection. No socket may still be writing from it.
 * A buffer that is only part of its memory is left alone, since it may share that with anything.
 */
export function free({ buffer, length }: Buffer): void {
  if (length < LEAST_FREED_BYTES || length !== buffer.byteLength) return;
  (buffer as ArrayBuffer).transfer(0);
}
