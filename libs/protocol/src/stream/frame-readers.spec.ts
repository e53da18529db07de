import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { RUNS, text } from '../../test/arbitraries.js';
import { chunk, framesOf, gather, heard, sse, streamCall } from '../../test/kit.js';
import { readErrorBody } from '../error-body.js';
import { MAX_EVENT_LENGTH } from './frame-readers.js';

const HELLO = sse(chunk({ content: 'hello' }));
const STOP = sse(chunk({}, 'stop'), '[DONE]');
const endsOf = (stream, target = 'chat') =>
  framesOf(streamCall(target), stream).map((frame) => frame.end);

describe('a stream reader', () => {
  it.each([
    ['CRLF line ends', (HELLO + STOP).replaceAll('\n', '\r\n')],
    ['a byte order mark', `\uFEFF${HELLO}${STOP}`],
    ['comments', `: hi\n\n${HELLO}: hi\n\n${STOP}`],
    ['no last line end', (HELLO + STOP).trimEnd()],
    ['data over several lines', HELLO.replace(',', ',\ndata: ') + STOP],
  ])('reads a stream with %s, byte by byte', (_, stream) => {
    expect(heard('chat', stream, [1]).parts).toEqual([{ type: 'text', text: 'hello' }]);
  });

  it('drops a last event that was cut short', () => {
    expect(endsOf(HELLO + HELLO.slice(0, 40))).toEqual([undefined]);
  });

  it.each([
    ['broken JSON', 'data: {"id":\n\n'],
    ['a line that is no field', 'garbage\n\n'],
    ['JSON of no dialect', 'data: {"a":1}\n\n'],
  ])('reads nothing after %s', (_, garbled) => {
    expect(endsOf(HELLO + garbled + STOP)).toEqual([undefined, 'unreadable']);
  });

  it('finds the error in a plain body that came instead of events', () => {
    const body = JSON.stringify({ error: { code: 'busy' } }, null, 2);
    const [frame] = framesOf(streamCall('chat'), body);
    expect([frame.end, readErrorBody(frame.data).code]).toEqual(['error', 'busy']);
    expect(endsOf('<html>\n</html>')).toEqual(['unreadable']);
  });

  it.each(['chat', 'ollama'])('gives up on a %s event past the size limit', (target) => {
    const endless = `data: "${'a'.repeat(MAX_EVENT_LENGTH)}`;
    expect(framesOf(streamCall(target), endless, [65_536])).toMatchObject([{ end: 'unreadable' }]);
  });

  it('reads tool arguments nested too deeply to encode as unreadable', () => {
    const deep = `{"a":${'['.repeat(200_000)}${']'.repeat(200_000)}}`;
    const line = `{"message":{"tool_calls":[{"function":{"name":"f","arguments":${deep}}}]}}\n`;
    expect(endsOf(line, 'ollama')).toEqual(['unreadable']);
  });
});

describe.each([
  [
    'chat',
    '{"choices":[{"delta":{}}]}',
    '{"id":"c","object":"chat.completion.chunk","created":1,"model":"m","system_fingerprint":null,"choices":[{"index":0,"delta":{"content":TEXT},"logprobs":null,"finish_reason":null}],"usage":null,"obfuscation":"x"}',
  ],
  [
    'anthropic',
    '{"type":"message_start"}',
    '{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":TEXT}  }',
  ],
  [
    'responses',
    '{"type":"response.created"}',
    '{"type":"response.output_text.delta","sequence_number":4,"item_id":"msg_1","output_index":0,"content_index":0,"delta":TEXT,"logprobs":[]}',
  ],
  [
    'ollama',
    '{"message":{}}',
    '{"model":"m","created_at":"2027","message":{"role":"assistant","content":TEXT},"done":false}',
  ],
])('the fast path for %s text', (target, opening, shape) => {
  const call = streamCall(target);
  const read = (data) => {
    const frames = framesOf(
      call,
      target === 'ollama' ? `${opening}\n${data}\n` : sse(opening, data),
    );
    return { answer: gather(frames).build(), end: frames.at(-1).end };
  };

  it('reads what the general path reads, from whole and from damaged deltas', () => {
    const damage = fc.tuple(
      fc.nat(),
      fc.nat(2),
      fc.constantFrom('', '"', '\\', '0', '}', ',', '\t', '\\u12'),
    );
    fc.assert(
      fc.property(fc.oneof(text, fc.constant('')), fc.option(damage, { freq: 3 }), (said, edit) => {
        let data = shape.replace('TEXT', () => JSON.stringify(said));
        if (edit) {
          const at = 1 + (edit[0] % (data.length - 1));
          data = data.slice(0, at) + edit[2] + data.slice(at + edit[1]);
        }
        // No pattern allows a space after the first brace, so the second goes to JSON.parse.
        expect(read(data)).toEqual(read(`{ ${data.slice(1)}`));
      }),
      { ...RUNS, numRuns: 1000 },
    );
  });
});
