import { ripple, tinyLlama, TOKEN_TYPES } from './tiny-llama.js';

export { DIMENSIONS } from './tiny-llama.js';
export const WORDS = ['tide', 'wave', 'reef', 'sand', 'gull', 'kelp', 'foam', 'pier'];

/**
 * It says nothing but `WORDS`, without end: the first dimension of every token is large, and only the
 * words' output rows reward it.
 */
export function babblingModel(): Buffer {
  const texts = WORDS.map((word) => `▁${word}`);
  return tinyLlama({
    tokens: texts.map((text) => ({ text, type: TOKEN_TYPES.normal })),
    contextLength: 256,
    embed: (_, row, column) => (column === 0 ? 4 : ripple(row, column)),
    score(token, row, column) {
      if (!texts.includes(token)) return 0;
      return column === 0 ? 20 : ripple(row, column) / 4;
    },
  });
}
