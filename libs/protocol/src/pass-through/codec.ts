import type { Operation, PassThroughRequest, Upload } from '#core';
import { Fields } from '../caller/fields.js';
import { encodeChatError } from '../chat/chat.error.js';
import type { StreamingCodec } from '../codec.js';
import { EventWriter } from './writers.js';

type Decoded = Pick<PassThroughRequest, 'size' | 'media'> &
  Partial<Pick<PassThroughRequest, 'stream' | 'route'>>;

/** `decode` reads only what limits and prices need. The provider checks the rest. */
export function passThroughCodec(
  operation: Operation<PassThroughRequest>,
  decode: (fields: Fields, upload: Upload | undefined) => Decoded,
): StreamingCodec<PassThroughRequest> {
  return {
    operation,
    decode(body, _headers, { upload } = {}) {
      const fields = new Fields(body.value);
      const decoded = decode(fields, upload);
      const { size, media, stream = false, route = fields.name('model') } = decoded;
      return { operation, dialect: 'chat', route, body, upload, stream, size, media };
    },
    // An answer to such a request always comes with its body.
    encodeAnswer: ({ body }) => String(body),
    encodeError: encodeChatError,
    createWriter: () => new EventWriter(),
  };
}

/** Some of a form's fields, with the numbers and flags that JSON would have for them. */
export function typedFields(form: Fields, names: readonly string[]): Fields {
  const typed = (value: unknown) => {
    if (typeof value !== 'string') return value;
    if (/^(?:true|false)$/i.test(value)) return value.toLowerCase() === 'true';
    return /^\d+$/.test(value) ? Number(value) : value;
  };
  return new Fields(Object.fromEntries(names.map((name) => [name, typed(form.get(name))])));
}
