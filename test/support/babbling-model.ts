import { float32, gguf, int32, string, type Tensor, uint32 } from './gguf.js';

export const WORDS = ['tide', 'wave', 'reef', 'sand', 'gull', 'kelp', 'foam', 'pier'];
export const DIMENSIONS = 32;

const TOKEN_TYPES = { normal: 1, unknown: 2, control: 3, byte: 6 };
const hex = (byte: number) => byte.toString(16).toUpperCase().padStart(2, '0');

const vocabulary = [
  { text: '<unk>', type: TOKEN_TYPES.unknown },
  { text: '<s>', type: TOKEN_TYPES.control },
  { text: '</s>', type: TOKEN_TYPES.control },
  ...Array.from({ length: 256 }, (_, byte) => ({
    text: `<0x${hex(byte)}>`,
    type: TOKEN_TYPES.byte,
  })),
  ...['', ...WORDS].map((word) => ({ text: `▁${word}`, type: TOKEN_TYPES.normal })),
];
const firstWord = vocabulary.length - WORDS.length;

function matrix(rows: number, valueAt: (row: number, column: number) => number): Tensor {
  const data = Float32Array.from({ length: rows * DIMENSIONS }, (_, index) =>
    valueAt(Math.floor(index / DIMENSIONS), index % DIMENSIONS),
  );
  return { shape: [DIMENSIONS, rows], data };
}

const ripple = (row: number, column: number) => Math.sin((row + 1) * (column + 1) * 12.9);

/**
 * A one-layer Llama in GGUF that needs no training and no download. It reads a byte a token and says
 * nothing but `WORDS`, without end: the first dimension of every token is large, and only the words'
 * output rows reward it.
 */
export function babblingModel(): Buffer {
  const norm = { shape: [DIMENSIONS], data: new Float32Array(DIMENSIONS).fill(1) };
  const faint = matrix(DIMENSIONS, (row, column) => ripple(row, column) / 20);
  const layers = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const metadata = {
    'general.architecture': string('llama'),
    'general.file_type': uint32(0),
    'llama.block_count': uint32(1),
    'llama.context_length': uint32(256),
    'llama.embedding_length': uint32(DIMENSIONS),
    'llama.feed_forward_length': uint32(DIMENSIONS),
    'llama.attention.head_count': uint32(1),
    'llama.attention.head_count_kv': uint32(1),
    'llama.attention.layer_norm_rms_epsilon': float32(1e-5),
    'tokenizer.ggml.model': string('llama'),
    'tokenizer.ggml.tokens': string(vocabulary.map((token) => token.text)),
    'tokenizer.ggml.scores': float32(vocabulary.map(() => 0)),
    'tokenizer.ggml.token_type': int32(vocabulary.map((token) => token.type)),
  };
  return gguf(metadata, {
    'token_embd.weight': matrix(vocabulary.length, (row, column) =>
      column === 0 ? 4 : ripple(row, column),
    ),
    'blk.0.attn_norm.weight': norm,
    'blk.0.ffn_norm.weight': norm,
    ...Object.fromEntries(layers.map((layer) => [`blk.0.${layer}.weight`, faint])),
    'output_norm.weight': norm,
    'output.weight': matrix(vocabulary.length, (row, column) => {
      if (row < firstWord) return 0;
      return column === 0 ? 20 : ripple(row, column) / 4;
    }),
  });
}
