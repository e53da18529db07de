// https://smithy.io/2.0/aws/amazon-eventstream.html
import { crc32 } from 'node:zlib';
import { dataEvent, type Frames } from '../frames.js';
import type { Failure } from '../vendor.js';

const STRING = 7;
const PRELUDE_BYTES = 12;
const EVENT = /^event: (\w+)\ndata: (.*)$/gm;

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const withChecksum = (...parts: Buffer[]): Buffer => {
  const bytes = Buffer.concat(parts);
  return Buffer.concat([bytes, uint32(crc32(bytes))]);
};

const header = ([name, value]: [string, string]) =>
  Buffer.from([name.length, ...Buffer.from(name), STRING, 0, value.length, ...Buffer.from(value)]);

function frame(kind: string, type: string, json: string): Buffer {
  const fields = {
    [`:${kind}-type`]: type,
    ':content-type': 'application/json',
    ':message-type': kind,
  };
  const headers = Buffer.concat(Object.entries(fields).map(header));
  const payload = Buffer.from(json);
  const length = PRELUDE_BYTES + headers.length + payload.length + 4;
  return withChecksum(withChecksum(uint32(length), uint32(headers.length)), headers, payload);
}

export const event = (type: string, data: object): string => `event: ${type}\n${dataEvent(data)}`;

const exception = ({ type = '', message }: Failure) =>
  event(type.charAt(0).toLowerCase() + type.slice(1), { message });

/** Sends each named event as a frame. Those of an invoked model go in base64, inside a `chunk`. */
export function sendAsEventStream(frames: Frames, isInvoked: boolean): void {
  const frameOf = ([, type = '', data = '']: RegExpExecArray) => {
    if (type.endsWith('Exception')) return frame('exception', type, data);
    if (!isInvoked) return frame('event', type, data);
    return frame(
      'event',
      'chunk',
      JSON.stringify({ bytes: Buffer.from(data).toString('base64'), p: 'abc' }),
    );
  };
  frames.errorEvent = exception;
  frames.binary = {
    type: 'application/vnd.amazon.eventstream',
    encode: (events) => Buffer.concat([...events.matchAll(EVENT)].map(frameOf)),
  };
}
