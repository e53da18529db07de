// Rewrites the texts of a request in its own bytes, so that all else in it stays exactly as it came.
import { CLOSE_BRACE, OPEN_BRACE, QUOTE, unescapeJson, type TextRewrite } from '#core';
import { isCiphertext } from './ciphertext.js';
import { endsValue } from './json-scanner.js';
import { parseObject } from './json-values.js';
import { StringScanner } from './string-scanner.js';

/** Members that steer a request or tie its parts together. Any other, known or not, holds text. */
const STRUCTURAL =
  /^(?:model|role|type|name|id|\w+_id|(?:thought_)?signature|thoughtSignature|encrypted_(?:content|edit_state)|(?:media|mime)_type|mimeType|required|\$ref)$/;
/** An object under one of these is the caller's own data, where any member may hold text. */
const CALLERS_DATA = new Set(['input', 'metadata', 'variables', 'documents', 'args', 'response']);
const MAY_BE_BINARY = new Set(['data', 'file_data', 'url', 'image_url']);
const BASE64 = /^(?:data:[^,]{0,200};base64,)?[\w+/=-]{100}/;
const WHITE_SPACE = /\s/;
/** In the caller's own data, any other name may be a value too, and so may a number this long. */
const PLAIN_NAME = /^[a-z_$][a-z_$-]*\d{0,3}$/i;
const LONG_NUMBER = /^\d{9,}$/;
const IN_NUMBER = Buffer.from('0123456789+-.eE');

interface Scope {
  readonly isData: boolean;
  /** The member that is being read. A list's items count as its member's. */
  member: string;
}

/** `json` must be well formed. `names` are more members that hold no text. Undefined when no text changed. */
export function rewriteTexts(
  json: Buffer,
  rewrite: TextRewrite,
  names: readonly string[] = [],
  isData = false,
): Buffer | undefined {
  const strings = new StringScanner(json);
  const outer: Scope[] = [];
  let scope: Scope = { isData, member: '' };
  const pieces: Buffer[] = [];
  let copied = 0;
  const replace = (start: number, end: number, text: string, changed: string) => {
    if (changed === text) return;
    pieces.push(json.subarray(copied, start), Buffer.from(JSON.stringify(changed)));
    copied = end;
  };
  for (let at = 0; at < json.length; at++) {
    if (json[at] === OPEN_BRACE) {
      outer.push(scope);
      // The items of a request's own `input` are messages, and not data.
      const isOwnInput = outer.length === 2 && scope.member === 'input';
      scope = {
        isData: scope.isData || (CALLERS_DATA.has(scope.member) && !isOwnInput),
        member: '',
      };
    } else if (json[at] === CLOSE_BRACE) {
      scope = outer.pop() ?? scope;
    } else if (json[at] === QUOTE) {
      const opening = at;
      at = strings.closingQuote(at);
      const text = unescapeJson(json.toString('utf8', opening + 1, at));
      if (!endsValue(json, at + 1)) {
        scope.member = text;
        if (scope.isData && !PLAIN_NAME.test(text)) replace(opening, at + 1, text, rewrite(text));
        continue;
      }
      if (outer.length === 1 && names.includes(scope.member)) continue;
      const isEncryptedPart =
        scope.member === 'encrypted_content' && outer.at(-1)?.member === 'content';
      const isText = isEncryptedPart && !isCiphertext(text);
      replace(opening, at + 1, text, isText ? rewrite(text) : rewriteValue(text, scope, rewrite));
    } else if (scope.isData && isInNumber(json[at])) {
      const start = at;
      while (isInNumber(json[at + 1])) at++;
      const number = json.toString('latin1', start, at + 1);
      if (LONG_NUMBER.test(number)) replace(start, at + 1, number, rewrite(number));
    }
  }
  return copied > 0 ? Buffer.concat([...pieces, json.subarray(copied)]) : undefined;
}

/** Each text that a rewrite would be given, once. */
export function textsIn(json: Buffer, names?: readonly string[]): string[] {
  const texts = new Set<string>();
  rewriteTexts(
    json,
    (text) => {
      texts.add(text);
      return text;
    },
    names,
  );
  return [...texts];
}

function isInNumber(byte: number | undefined): boolean {
  return byte !== undefined && IN_NUMBER.includes(byte);
}

function rewriteValue(text: string, { isData, member }: Scope, rewrite: TextRewrite): string {
  if (isData) return rewrite(text);
  if (STRUCTURAL.test(member)) return text;
  if (MAY_BE_BINARY.has(member) && BASE64.test(text) && !WHITE_SPACE.test(text)) return text;
  // A tool call's arguments are JSON inside a string, and must stay JSON.
  if (member === 'arguments' && parseObject(text)) {
    return rewriteTexts(Buffer.from(text), rewrite, [], true)?.toString() ?? text;
  }
  return rewrite(text);
}
