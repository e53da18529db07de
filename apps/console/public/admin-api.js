const STORED_KEY = 'seawall.adminKey';

export class AdminError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const adminKey = {
  get: () => sessionStorage.getItem(STORED_KEY),
  set: (key) => sessionStorage.setItem(STORED_KEY, key.trim()),
  forget: () => sessionStorage.removeItem(STORED_KEY),
};

/** Moves a key from the link's fragment, which no server sees, out of the address bar. */
export function takeKeyFromLink() {
  // A key may hold "+", which a query string would read as a space.
  const key = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('key');
  if (!key) return;
  adminKey.set(key);
  history.replaceState(null, '', location.pathname);
}

export const get = (path) => call(path, { signal: AbortSignal.timeout(5000) });

export const post = (path, body = {}) =>
  call(path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });

async function call(path, options) {
  const key = adminKey.get();
  if (!/^[ -~]+$/.test(key)) throw new AdminError('An admin key is plain ASCII.', 401);
  const headers = { ...options.headers, authorization: `Bearer ${key}` };
  const response = await fetch(`admin/${path}`, { ...options, headers }).catch(() => {
    throw new AdminError('The gateway does not answer. What you see may be out of date.');
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok) return body;
  const message = body?.message ?? `The gateway answered ${response.status}.`;
  throw new AdminError(message, response.status);
}
