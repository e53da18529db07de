// The blocks and their fields are those of https://www.npmjs.com/package/@anthropic-ai/sdk
import { isDeepStrictEqual } from 'node:util';
import { isBase64, Refusal, refuseIf } from '../rules.js';
import { innerBlocks, type Leaf, type MessagesRequest } from './messages.request.js';

const MAX_CACHE_MARKS = 4;
const IMAGE_TYPES = ['image/jpeg', 'image/png', 'image/gif', 'image/webp'];

/** Each block's fields: those it needs, then those it may have. */
const BLOCK_FIELDS = new Map<string, [string[], string[]]>([
  ['text', [['text'], ['cache_control', 'citations']]],
  ['image', [['source'], ['cache_control']]],
  ['document', [['source'], ['cache_control', 'citations', 'context', 'title']]],
  ['tool_reference', [['tool_name'], ['cache_control']]],
  ['thinking', [['thinking', 'signature'], []]],
  ['redacted_thinking', [['data'], []]],
  [
    'tool_use',
    [
      ['id', 'name', 'input'],
      ['cache_control', 'caller', 'toolset_name'],
    ],
  ],
  ['tool_result', [['tool_use_id'], ['cache_control', 'content', 'is_error', 'toolset_name']]],
]);

/** Blocks of the provider's own tools, which are taken as they come. */
const SERVER_BLOCK = /^(server_tool_use|search_result|container_upload|\w+_tool_result)$/;

export function checkOnly(fields: readonly string[], object: object, path = ''): void {
  for (const field of Object.keys(object)) {
    refuseIf(!fields.includes(field), `${path}${field}: Extra inputs are not permitted`);
  }
}

/** With a beta header, blocks and fields that are unknown here may well be known there. */
export function checkContent(request: MessagesRequest, beta: boolean): void {
  const { system = [], messages, tools = [] } = request;
  const marked: Record<string, unknown>[] = [request, ...tools];
  const check = (block: Leaf, path: string) => {
    marked.push(block);
    if (!beta) checkFields(block, path);
    checkValues(block, path);
  };

  for (const block of system) check(block, 'system');
  for (const [index, message] of messages.entries()) {
    const path = `messages.${index}`;
    // `BetaSystemMessageParam` in https://www.npmjs.com/package/@anthropic-ai/sdk
    if (beta && message.role === 'system') continue;
    refuseIf(message.role === 'system', `${path}.role: must be user or assistant`);
    checkOnly(['role', 'content'], message, `${path}.`);
    refuseIf(
      message.content.every((block) => block.type === 'text' && !block.text?.trim()),
      `${path}: text content blocks must contain non-whitespace text`,
    );
    for (const block of message.content) {
      for (const part of [block, ...innerBlocks(block)]) check(part, `${path}.content`);
    }
  }

  const marks = marked.filter((part) => part.cache_control).length;
  refuseIf(
    marks > MAX_CACHE_MARKS,
    `A maximum of ${MAX_CACHE_MARKS} blocks with cache_control may be provided. Found ${marks}.`,
  );
}

function checkFields(block: Leaf, path: string): void {
  if (SERVER_BLOCK.test(block.type)) return;
  const [needed, optional] = BLOCK_FIELDS.get(block.type) ?? [];
  if (!needed || !optional) throw new Refusal(`${path}: unknown block type "${block.type}"`);
  for (const field of needed) refuseIf(!(field in block), `${path}.${field}: Field required`);
  checkOnly(['type', ...needed, ...optional], block, `${path}.`);
}

function checkValues(block: Leaf, path: string): void {
  const { type, text, id, source, content = '' } = block;
  // https://github.com/jlevy/markform/issues/153
  refuseIf(
    type === 'tool_result' && block.is_error && (content === '' || isDeepStrictEqual(content, [])),
    `${path}.tool_result: content cannot be empty if \`is_error\` is true`,
  );
  refuseIf(type === 'text' && !text, `${path}: text content blocks must be non-empty`);
  refuseIf(
    type === 'tool_use' && !/^[\w-]+$/.test(typeof id === 'string' ? id : ''),
    `${path}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'`,
  );
  refuseIf(
    type === 'document' && source?.type === 'base64' && source.media_type !== 'application/pdf',
    `${path}.media_type: Input should be 'application/pdf'`,
  );
  if (type === 'image' && source?.type === 'base64') {
    const { media_type = '', data = '' } = source;
    refuseIf(!IMAGE_TYPES.includes(media_type), `${path}.media_type: not a supported image type`);
    refuseIf(!isBase64(data), `${path}.data: invalid base64 data`);
    // https://github.com/vybestack/llxprt-code/issues/2130
    refuseIf(
      Buffer.from(data.slice(0, 8), 'base64').includes('PNG') && media_type !== 'image/png',
      `The image was specified using the ${media_type} media type, but the image appears to be a image/png image`,
    );
  }
}
