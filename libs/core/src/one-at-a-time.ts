/** Wraps `job` so that its runs never overlap. A call gets a run that starts after it, and waiting calls share one. */
export function oneAtATime<Result>(job: () => Promise<Result>): () => Promise<Result> {
  let running: Promise<unknown> = Promise.resolve();
  let queued: Promise<Result> | undefined;
  const start = () => {
    queued = undefined;
    const run = job();
    running = run;
    return run;
  };
  return () => (queued ??= running.then(start, start));
}
