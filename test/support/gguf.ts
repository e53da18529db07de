// Writes version 3 of GGUF, the model format of llama.cpp and Ollama: a header, typed metadata,
// a table of tensors, and then the tensors' data. All numbers are little-endian.

const ALIGNMENT = 32;
const ARRAY = 9;
const F32_TENSOR = 0;

const u32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value: number) => Buffer.from(Float32Array.of(value).buffer);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const aligned = (bytes: Buffer) =>
  Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

/** Encodes one value, or a list of values, of the metadata type with this id. */
const typed =
  <T>(id: number, encode: (value: T) => Buffer) =>
  (value: T | T[]): Buffer =>
    Buffer.concat(
      Array.isArray(value)
        ? [u32(ARRAY), u32(id), u64(value.length), ...value.map(encode)]
        : [u32(id), encode(value)],
    );

export const uint32 = typed(4, u32);
export const int32 = typed(5, u32);
export const float32 = typed(6, f32);
export const string = typed(8, text);

export interface Tensor {
  /** The length of a row comes first. */
  shape: number[];
  data: Float32Array;
}

export function gguf(metadata: Record<string, Buffer>, tensors: Record<string, Tensor>): Buffer {
  const [entries, table] = [Object.entries(metadata), Object.entries(tensors)];
  const head: Buffer[] = [Buffer.from('GGUF'), u32(3), u64(table.length), u64(entries.length)];
  for (const [key, value] of entries) head.push(text(key), value);

  const body: Buffer[] = [];
  let offset = 0;
  for (const [name, { shape, data }] of table) {
    head.push(text(name), u32(shape.length), ...shape.map(u64), u32(F32_TENSOR), u64(offset));
    const bytes = aligned(Buffer.from(data.buffer));
    body.push(bytes);
    offset += bytes.length;
  }
  return Buffer.concat([aligned(Buffer.concat(head)), ...body]);
}
