import { BACKSLASH, LETTER_U } from '#core';

const ESCAPE_BYTES = 6;
const REPLACEMENT = Buffer.from('\\ufffd');
/** The first two digits of an escape, in small letters, as one number. */
const HIGH = { least: 0x6438, most: 0x6462 };
const LOW = { least: 0x6463, most: 0x6466 };

/** A copy of some JSON with U+FFFD for each escape of half a character, which is left where a text was cut. */
export function withoutLoneSurrogates(pieces: readonly Buffer[]): Buffer {
  const json = Buffer.concat(pieces);
  const escapes = (half: typeof HIGH, at: number) => {
    const digits = (((json[at + 2] ?? 0) << 8) + (json[at + 3] ?? 0)) | 0x2020;
    const isEscape = json[at] === BACKSLASH && json[at + 1] === LETTER_U;
    return isEscape && digits >= half.least && digits <= half.most;
  };
  for (let at = 0; at < json.length; at++) {
    if (json[at] !== BACKSLASH) continue;
    if (escapes(HIGH, at) && escapes(LOW, at + ESCAPE_BYTES)) at += ESCAPE_BYTES;
    else if (escapes(HIGH, at) || escapes(LOW, at)) json.set(REPLACEMENT, at);
    // What is escaped may be a backslash.
    at++;
  }
  return json;
}
