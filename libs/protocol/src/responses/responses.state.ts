// A request's references to stored answers, and the same request with those written out.
import {
  addSizes,
  isText,
  NO_SIZE,
  RequestBytes,
  sizeOfMessages,
  sizeOfText,
  BodyWriter,
  type ChatRequest,
  type JsonObject,
  type PromptSize,
} from '#core';
import { decodeFileUrl } from '../caller/shared-fields.js';
import { makeId } from '../ids.js';
import { asList, asObject, asText } from '../json/json-values.js';
import { decodeResponsesRequest } from './responses.decoder.js';
import { typeOfItem } from './responses.input.js';

/** An item of a conversation, with where it can be read. */
export interface IssuedItem {
  readonly item: unknown;
  /** A provider's id, or `NO_ISSUER`. Unset where it is the caller's own, or is not known. */
  readonly issuer?: string;
}

/** No provider holds it: the gateway wrote it, or joined it from two streams. */
export const NO_ISSUER = '';

export function inputItemsOf({ body }: ChatRequest): readonly unknown[] {
  const input = body?.value.input;
  return isText(input) ? [{ role: 'user', content: input }] : asList(input);
}

/** The request's own input, with each reference replaced by what `find` has for its id. */
export function resolveInput(
  request: ChatRequest,
  find: (id: string) => Partial<IssuedItem> | undefined,
): IssuedItem[] {
  return inputItemsOf(request).map((item) => {
    const { id, type, role } = asObject(item);
    const found = typeof id === 'string' ? find(id) : undefined;
    const isReference = typeOfItem(type, role === undefined) === 'item_reference';
    return { item: (isReference ? found?.item : undefined) ?? item, issuer: found?.issuer };
  });
}

/** The request with `items` as its whole input, for a call to the provider of this id. */
export function withInput(
  request: ChatRequest,
  items: readonly IssuedItem[],
  providerId: string,
): ChatRequest {
  const input = items.map(({ item, issuer = providerId }) =>
    issuer === providerId ? item : disowned(asObject(item)),
  );
  const members = { ...request.body?.value, previous_response_id: undefined, input };
  const bytes = new BodyWriter().json(members).toBuffer();
  const { operation, headers, sessionHeaders } = request;
  const body = operation.parseBody(RequestBytes.of(bytes));
  return decodeResponsesRequest(operation, body, { ...headers, ...sessionHeaders });
}

/** Of items from the store. A file counts as one, and not by its base64. */
export function sizeOfStored(items: readonly unknown[]): PromptSize {
  let files = NO_SIZE;
  const json = JSON.stringify(items, (name, value: unknown) => {
    if (name === 'encrypted_content') return undefined;
    if ((name !== 'image_url' && name !== 'file_data') || typeof value !== 'string') return value;
    const part = {
      type: name === 'file_data' ? 'document' : 'image',
      source: decodeFileUrl(value),
    } as const;
    files = addSizes(files, sizeOfMessages([{ role: 'user', parts: [part] }]));
    return undefined;
  });
  return items.length === 0 ? NO_SIZE : addSizes(files, sizeOfText(json));
}

/** Under a made-up id, it is repaired as an item that the gateway wrote is. */
function disowned(item: JsonObject): JsonObject {
  return { ...item, id: makeId(/^[a-z]+_/.exec(asText(item.id) ?? '')?.[0] ?? 'item_') };
}
