import { isText, type PassThroughRequest } from '#core';
import { sizeOfInputs } from '../caller/inputs.js';
import type { Preparer } from '../codec.js';
import { asList, asObject, parseObject } from '../json/json-values.js';
import { passThroughOperation } from '../operations/pass-through.operation.js';
import { planOfSameModel } from '../operations/like-models.js';
import { passThroughCall, wholeAnswer } from './call.js';
import { passThroughCodec } from './codec.js';

/** The API's own, for a request that names none. */
const DEFAULT_MODEL = 'omni-moderation-latest';

const operation = passThroughOperation({
  name: 'moderation',
  title: 'moderation',
  planFor: planOfSameModel('moderation', 'scores'),
  isCacheable: () => true,
});

export const moderationCodec = passThroughCodec(operation, (fields) => {
  const input = fields.get('input');
  const items = isText(input) ? [input] : asList(input);
  if (items.length === 0) throw fields.invalid('input', 'a string, or a list of texts and images');
  const texts = items.map((item) => asObject(item).text ?? item).filter(isText);
  return {
    route: fields.has('model') ? undefined : DEFAULT_MODEL,
    size: { ...sizeOfInputs(texts), attachments: items.length - texts.length },
  };
});

export const prepareModeration: Preparer<PassThroughRequest> = (request, _additions, target) =>
  passThroughCall(request, target, {
    // A caller would take a reply with no verdict for a clean text.
    readAnswer: (body) =>
      asList(parseObject(body.toString())?.results).length > 0
        ? wholeAnswer(target, { body })
        : undefined,
  });
