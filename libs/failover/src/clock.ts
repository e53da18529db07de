export interface Timer {
  close(): unknown;
}

/** All that the loop knows of time and chance, so that a test can decide both. */
export interface Clock {
  /** On the same scale as an exchange's deadline. */
  now(): number;
  /** From 0 up to 1. */
  random(): number;
  after(waitMs: number, callback: () => void): Timer;
}

export const SYSTEM_CLOCK: Clock = {
  now: () => performance.now(),
  random: Math.random,
  // Node prints a warning for a time that has already passed.
  after: (waitMs, callback) => setTimeout(callback, Math.max(0, waitMs)),
};
