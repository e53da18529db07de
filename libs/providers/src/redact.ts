// A provider's reason goes to the caller, who must learn nothing of the account behind it.
import type { Provider } from '#config';
import type { Headers } from './vendor.js';

const LONGEST_REASON = 1000;
const SECRET_HEADER = /auth|key|token|secret|org|project|account|workspace/i;
/** A shorter piece of a key could be any word. */
const LEAST_KEY_PART = 4;

// eslint-disable-next-line seawall/vendor-names -- a proxy may quote any vendor's key
const MASKED_KEY = /[\w-]{0,40}\*{3,}[\w-]*|\b(?:sk|gsk|xai)[-_][\w.…-]*[\dA-Z.…][\w-]+/g;
const ACCOUNT_IDS = [
  /\barn:aws[\w-]*:[^\s'"]+|(?<=\bprojects\/)[\w.:-]+|\b\d{12}\b/g,
  // The digit or capital tells an id from a field such as `user_profile_id`.
  /\b(?:org|proj|user|acct|team|wrkspc)[-_](?=[a-z_-]*[\dA-Z])[\w-]{4,}/g,
  /(?<=\b(?:organi[sz]ation|team|account|workspace|project|subscription)(?: id)?:? [`'"(]?)(?=[a-z]*[\d_-])[\w-]{4,}/gi,
  /\b[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12,}\b/gi,
];

/** `authorization` is what the call carried beyond the provider's key. */
export function redact(message: string, provider: Provider, authorization: Headers): string {
  const secrets = secretsOf(provider, authorization);
  const isKeyPart = (word: string) =>
    word.length >= LEAST_KEY_PART &&
    secrets.some((secret) => secret.endsWith(word) || (/\d/.test(word) && secret.includes(word)));
  const keyless = secrets
    .reduce((text, secret) => text.replaceAll(secret, '[key]'), message)
    .slice(0, LONGEST_REASON)
    .replace(MASKED_KEY, '[key]')
    .replace(/\[key\]|[\w-]+/g, (word) => (isKeyPart(word) ? '[key]' : word));
  return ACCOUNT_IDS.reduce((text, id) => text.replace(id, '[id]'), keyless);
}

function secretsOf({ apiKeys, headers }: Provider, authorization: Headers): string[] {
  const configured = Object.entries(headers).filter(([name]) => SECRET_HEADER.test(name));
  return [...apiKeys, ...configured.map(([, value]) => value), ...Object.values(authorization)]
    .map((secret) => secret.replace(/^bearer /i, ''))
    .filter(Boolean);
}
