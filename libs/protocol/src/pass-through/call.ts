import type { Answer, JsonObject, PassThroughRequest } from '#core';
import type { CallTarget, ProviderCall } from '../codec.js';
import { spliceBody } from '../json/json-splice.js';
import { NEVER_STREAMS } from '../stream/frame-readers.js';
import { writeForm } from './form.js';

interface Shape extends Pick<ProviderCall, 'readAnswer'> {
  readonly createReader?: ProviderCall['createReader'];
  /** What differs from the caller's body, beside the model's name. */
  readonly changes?: JsonObject;
  readonly loweredCap?: number;
}

export function passThroughCall(
  { operation, body, upload }: PassThroughRequest,
  { model }: CallTarget,
  { changes, readAnswer, createReader = () => NEVER_STREAMS, loweredCap }: Shape,
): ProviderCall {
  const members = { model: model.name, ...changes };
  return {
    ...(upload
      ? writeForm({ ...body.value, ...members }, upload)
      : { body: spliceBody(body, members) }),
    endpoint: operation.name,
    passThrough: true,
    callersBody: body.value,
    refusesAlone: true,
    dropped: [],
    loweredCap,
    readAnswer,
    createReader,
  };
}

/** It can be sent again only as this very body. */
export function wholeAnswer(
  { model }: CallTarget,
  reply: Pick<Answer, 'body' | 'usage' | 'contentType'>,
): Answer {
  return { model: model.name, parts: [], native: [{}], finish: 'stop', ...reply };
}
