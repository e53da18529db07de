let waiting: Promise<void> | undefined;

/**
 * Resolves once every socket that is ready now has been read. Requests that wait for it go through
 * their next step together, so that its code stays in the CPU's caches and their writes follow each
 * other closely. A request that is alone does not wait at all.
 */
export function endOfTurn(): Promise<void> {
  return (waiting ??= new Promise((resolve) => {
    setImmediate(() => {
      waiting = undefined;
      resolve();
    });
  }));
}
