import { useSyncExternalStore } from 'preact/compat';

const STORED_KEY = 'seawall.adminKey';

export interface Session {
  readonly key?: string;
  /** Why the last key was given up, unless its user signed out. */
  readonly problem?: string;
}

let session: Session = { key: sessionStorage.getItem(STORED_KEY) ?? undefined };
const listeners = new Set<() => void>();

function change(next: Session): void {
  if (next.key === undefined) sessionStorage.removeItem(STORED_KEY);
  else sessionStorage.setItem(STORED_KEY, next.key);
  session = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const adminKey = () => session.key;
export const useSession = () => useSyncExternalStore(subscribe, () => session);
export const signOut = (problem?: string) => change({ problem });

export function signIn(typed: string): void {
  const key = typed.trim();
  change(/^[ -~]+$/.test(key) ? { key } : { problem: 'An admin key is one line of plain ASCII.' });
}

/** Moves a key from the link's fragment, which no server sees, out of the address bar. */
export function takeKeyFromLink(): void {
  if (!location.hash.startsWith('#key=')) return;
  // A key may hold "+", which a query string would read as a space.
  const key = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('key');
  history.replaceState(null, '', location.pathname);
  signIn(key ?? '');
}
