// Nearly every frame of a stream is a delta: a little more text, reasoning or tool arguments.

/** A pattern's backtracking stack grows with its input, and deltas are short. */
export const MAX_MATCHED_LENGTH = 4096;

const PLAIN = String.raw`[^"\\\x00-\x1f]`;
const ESCAPE = String.raw`\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})`;

/**
 * A pattern that only well-formed JSON matches, so that a match can stand in for `JSON.parse` at a
 * fraction of its cost. In `shape`, TEXT captures a string that is not empty and PLACE an index.
 * STRING is any string without escapes, and COUNT any whole number.
 */
export function deltaPattern(...shape: string[]): RegExp {
  const source = shape
    .join('')
    .replaceAll('STRING', `"${PLAIN}*"`)
    .replaceAll('COUNT', String.raw`(?:0|[1-9]\d*)`)
    .replaceAll('PLACE', String.raw`(0|[1-9]\d{0,5})(?!\d)`)
    .replaceAll('TEXT', `"(?!")(${PLAIN}*(?:${ESCAPE}${PLAIN}*)*)"`);
  return new RegExp(`^${source}$`);
}
