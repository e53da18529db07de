// A one-layer Llama in GGUF that needs no training and no download. It reads a byte a token.
import { float32, gguf, int32, string, type Tensor, uint32 } from './gguf.js';

export const DIMENSIONS = 32;

export const TOKEN_TYPES = { normal: 1, unknown: 2, control: 3, byte: 6 };
const hex = (byte: number) => byte.toString(16).toUpperCase().padStart(2, '0');

type Token = { text: string; type: number };

const COMMON_TOKENS: Token[] = [
  { text: '<unk>', type: TOKEN_TYPES.unknown },
  { text: '<s>', type: TOKEN_TYPES.control },
  { text: '</s>', type: TOKEN_TYPES.control },
  ...Array.from({ length: 256 }, (_, byte) => ({
    text: `<0x${hex(byte)}>`,
    type: TOKEN_TYPES.byte,
  })),
  { text: '▁', type: TOKEN_TYPES.normal },
];

export const ripple = (row: number, column: number) => Math.sin((row + 1) * (column + 1) * 12.9);

interface Design {
  tokens: Token[];
  contextLength: number;
  /** One value of a token's embedding, and one of the row that scores it as the next. */
  embed: (token: string, row: number, column: number) => number;
  score: (token: string, row: number, column: number) => number;
}

function matrix(rows: number, valueAt: (row: number, column: number) => number): Tensor {
  const data = Float32Array.from({ length: rows * DIMENSIONS }, (_, index) =>
    valueAt(Math.floor(index / DIMENSIONS), index % DIMENSIONS),
  );
  return { shape: [DIMENSIONS, rows], data };
}

export function tinyLlama({ tokens, contextLength, embed, score }: Design): Buffer {
  const vocabulary = [...COMMON_TOKENS, ...tokens];
  const byToken = (valueAt: Design['embed']) =>
    matrix(vocabulary.length, (row, column) => valueAt(vocabulary[row].text, row, column));
  const norm = { shape: [DIMENSIONS], data: new Float32Array(DIMENSIONS).fill(1) };
  const faint = matrix(DIMENSIONS, (row, column) => ripple(row, column) / 20);
  const layers = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const metadata = {
    'general.architecture': string('llama'),
    'general.file_type': uint32(0),
    'llama.block_count': uint32(1),
    'llama.context_length': uint32(contextLength),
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
    'token_embd.weight': byToken(embed),
    'blk.0.attn_norm.weight': norm,
    'blk.0.ffn_norm.weight': norm,
    ...Object.fromEntries(layers.map((layer) => [`blk.0.${layer}.weight`, faint])),
    'output_norm.weight': norm,
    'output.weight': byToken(score),
  });
}
