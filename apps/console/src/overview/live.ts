import { useEffect, useRef, useState } from 'preact/hooks';
import type { Overview } from '#overview';
import { send } from '../api/client.js';
import { useReading } from '../api/hooks.js';
import { SPAN_MS, type Point } from './history.js';

const REFRESH_MS = 1000;
/** The gateway may first wait for a Redis that has stopped answering. */
const TIMEOUT_MS = 4000;

/** The fleet as it is, kept up to date on every page. */
export interface Live {
  readonly overview: Overview;
  /** The gateway has stopped answering, so `overview` is how things were. */
  readonly isStale: boolean;
  readonly history: readonly Point[];
  readonly reload: () => void;
  readonly sendsSamples: boolean;
  readonly setSendsSamples: (sends: boolean) => void;
}

export function useLive(): { live?: Live; problem?: string } {
  const {
    data: overview,
    at,
    problem,
    reload,
  } = useReading<Overview>('overview', REFRESH_MS, TIMEOUT_MS);
  const [sendsSamples, setSendsSamples] = useState(false);
  const history = useRef<readonly Point[]>([]);
  if (overview && at !== undefined && history.current.at(-1)?.at !== at) {
    history.current = [
      ...history.current.filter((point) => at - point.at <= SPAN_MS),
      { at, overview },
    ];
  }

  const wantsSamples = sendsSamples && Boolean(overview?.simulator.length);
  useEffect(() => {
    // The next reading tells if the gateway is gone.
    if (wantsSamples) send('POST', 'simulator/traffic').catch(() => undefined);
  }, [wantsSamples, at]);

  const isStale = problem !== undefined;
  return {
    live: overview && {
      overview,
      isStale,
      history: history.current,
      reload,
      sendsSamples,
      setSendsSamples,
    },
    problem: problem && (overview ? `${problem} What you see is from before that.` : problem),
  };
}
