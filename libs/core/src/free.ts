import { MessageChannel } from 'node:worker_threads';

/** Smaller buffers may be slices of Node's shared pool, and weigh little on the collector. */
const LEAST_FREED_BYTES = 32 * 1024;

const nowhere = new MessageChannel().port1;
nowhere.close();

/**
 * Gives a buffer's memory back now, and leaves every view of it empty. Left to the collector, each
 * few dozen megabytes of bodies would cost a full collection, which is more than all their other work.
 * No socket may still be writing from it.
 */
export function free({ buffer, length }: Buffer): void {
  if (length >= LEAST_FREED_BYTES) nowhere.postMessage(undefined, [buffer as ArrayBuffer]);
}

/** For a buffer that was not made here: one that is only part of its memory may share it with anything. */
export function freeIfWhole(bytes: Buffer): void {
  if (bytes.length === bytes.buffer.byteLength) free(bytes);
}
