// JSON.parse keeps the last of two members of one name, and a provider's parser may keep the first.
// What we checked would then not be what it obeys.
import { CLOSE_BRACE, OPEN_BRACE, QUOTE, unescapeJson } from '#core';
import { endsValue } from './json-scanner.js';
import { StringScanner } from './string-scanner.js';

/** In well-formed JSON. The top level is exempt, since only its last member of a name is sent on. */
export function findRepeatedName(bytes: Buffer): string | undefined {
  const strings = new StringScanner(bytes);
  const objects: Set<string>[] = [];
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] === OPEN_BRACE) objects.push(new Set());
    else if (bytes[at] === CLOSE_BRACE) objects.pop();
    if (bytes[at] !== QUOTE) continue;
    const opening = at;
    at = strings.closingQuote(at);
    if (objects.length < 2 || endsValue(bytes, at + 1)) continue;
    const name = unescapeJson(bytes.toString('utf8', opening + 1, at));
    if (objects.at(-1)?.has(name)) return name;
    objects.at(-1)?.add(name);
  }
  return undefined;
}
