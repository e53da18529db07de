import { useEffect, useState } from 'preact/hooks';
import { ask, messageOf } from './client.js';

export interface Reading<Data> {
  readonly data?: Data;
  /** When `data` came, on the page's clock. */
  readonly at?: number;
  /** Why the last try failed. `data` is then from an earlier one. */
  readonly problem?: string;
  readonly reload: () => void;
}

/** Reads a path, and again every `everyMs` while the tab is in view. Another path's data is never given. */
export function useReading<Data>(
  path: string,
  everyMs?: number,
  timeoutMs?: number,
): Reading<Data> {
  const [state, setState] = useState<Omit<Reading<Data>, 'reload'> & { path?: string }>({});
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    async function read(isFirst = false) {
      if (isFirst || !document.hidden) {
        const signal = timeoutMs === undefined ? undefined : AbortSignal.timeout(timeoutMs);
        await ask<Data>('GET', path, undefined, signal).then(
          (data) => isWanted && setState({ path, data, at: Date.now() }),
          (error: unknown) =>
            isWanted &&
            setState((last) => ({
              ...(last.path === path && last),
              path,
              problem: messageOf(error),
            })),
        );
      }
      if (isWanted && everyMs) timer = setTimeout(() => void read(), everyMs);
    }
    void read(true);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, everyMs, timeoutMs, reloads]);

  return { ...(state.path === path && state), reload: () => setReloads((count) => count + 1) };
}

export interface Action {
  readonly isBusy: boolean;
  readonly problem?: string;
  /** Does nothing while the last one runs. Buttons are not disabled meanwhile, which would take the focus. */
  readonly run: (act: () => Promise<unknown>) => void;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false });
  const run: Action['run'] = (act) => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    act().then(
      () => setState({ isBusy: false }),
      (error: unknown) => setState({ isBusy: false, problem: messageOf(error) }),
    );
  };
  return { ...state, run };
}
