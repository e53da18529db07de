// Providers quote what they refuse, and a request record must hold no prompt.
import type { ErrorText } from '#core';

const LONGEST_TEXT = 500;
/** Searching a larger body would cost more than its error text is worth. */
const LARGEST_BODY_BYTES = 8 * 2 ** 20;
const REMOVED = '[…]';
/** A shorter run of words is common to an error and any long prompt by chance. */
const PHRASE_LENGTH = 20;
const SHORTEST_TEXT = 3;

/** These members hold the protocol's words, and nothing of the caller's. */
const FIXED_MEMBERS = new Set(['model', 'role', 'type']);
/** Not an apostrophe, which follows a letter. */
const QUOTED = /(?<![\p{L}\p{N}])(['"`])(.+?)(?:\1(?![\p{L}\p{N}])|$)/gsu;
/** Scripts without spaces are taken two characters at a time. */
const WORD =
  /(?=([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{2}|(?<![\p{L}\p{N}_])[\p{L}\p{N}_]+))/gu;
/** It could be a name, a number or a secret by itself. */
const TELLING = /^(?=.*[\d_])\w{6,}$|\w{16}|\p{Ll}\p{Lu}|^\p{Lu}{5}|[^\0-\u024f]/u;
/** An address, a card number or the like, whose parts tell nothing one by one. */
const COMPOUND = /\w+(?:[-@.]\w+)+/g;

interface Body {
  /** Its member names, and its fixed members' values. */
  readonly names: Set<string>;
  readonly texts: string[];
}

/** The error's text, less whatever it has in common with the strings of the body that was sent. */
export function withoutPrompt({ text: whole, sentBody }: ErrorText): string | undefined {
  if (whole === '') return undefined;
  const body = readBody(sentBody);
  if (!body) return REMOVED;
  const text = whole.slice(0, LONGEST_TEXT);
  const isQuote = new Uint8Array(text.length);
  for (const [start, length] of quotesIn(text, body)) isQuote.fill(1, start, start + length);
  // A word that is partly a quote goes whole.
  for (const { index, 0: word } of text.matchAll(/\w+/g)) {
    const marks = isQuote.subarray(index, index + word.length);
    if (marks.includes(1)) marks.fill(1);
  }
  return text
    .replace(/./gs, (character, index: number) => (isQuote[index] ? '\0' : character))
    .replace(/\0(?:\W*\0)?/g, REMOVED);
}

function* quotesIn(
  text: string,
  { names, texts }: Body,
): Generator<[start: number, length: number]> {
  const prompt = texts.join('\0');
  const isPrompts = (piece: string) => !names.has(piece) && prompt.includes(piece);
  for (const { index, 2: quoted = '' } of text.matchAll(QUOTED)) {
    const words = names.has(quoted) ? [] : [...quoted.matchAll(WORD)].map(([, word = '']) => word);
    if (words.some((word) => word.length >= SHORTEST_TEXT && isPrompts(word))) {
      yield [index + 1, quoted.length];
    }
  }
  for (const { index, 1: word = '' } of text.matchAll(WORD)) {
    const phrase = text.slice(index, index + PHRASE_LENGTH);
    const from = phrase.length === PHRASE_LENGTH ? prompt.indexOf(phrase) : -1;
    if (from >= 0) {
      let length = PHRASE_LENGTH;
      while (index + length < text.length && text[index + length] === prompt[from + length]) {
        length++;
      }
      yield [index, length];
    } else if (TELLING.test(word) && isPrompts(word)) yield [index, word.length];
  }
  for (const { index, 0: compound } of text.matchAll(COMPOUND)) {
    if (isPrompts(compound)) yield [index, compound.length];
  }
  for (const short of new Set(texts.filter(isShort))) {
    if (!text.includes(short) || names.has(short)) continue;
    const asWords = new RegExp(`(?<!\\w)${RegExp.escape(short)}(?!\\w)`, 'g');
    for (const { index } of text.matchAll(asWords)) yield [index, short.length];
  }
}

function isShort({ length }: string): boolean {
  return length >= SHORTEST_TEXT && length < PHRASE_LENGTH;
}

function readBody(sent: ErrorText['sentBody']): Body | undefined {
  const pieces = [sent].flat();
  if (pieces.reduce((bytes, { length }) => bytes + length, 0) > LARGEST_BODY_BYTES) {
    return undefined;
  }
  const json = typeof sent === 'string' ? sent : Buffer.concat(pieces as Buffer[]).toString();
  const body: Body = { names: new Set(), texts: [] };
  const collect = (value: unknown, name = ''): void => {
    if (typeof value === 'string' && FIXED_MEMBERS.has(name)) body.names.add(value);
    else if (typeof value === 'string') body.texts.push(value);
    else if (Array.isArray(value)) for (const item of value) collect(item);
    else if (typeof value === 'object' && value !== null) {
      for (const [member, item] of Object.entries(value)) {
        body.names.add(member);
        collect(item, member);
      }
    }
  };
  try {
    collect(JSON.parse(json));
    return body;
  } catch {
    return undefined;
  }
}
