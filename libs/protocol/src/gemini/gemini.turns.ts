// A caller's `contents` as neutral messages.
import { isText, type InputPart, type OutputPart, type Text, type ToolCallPart } from '#core';
import type { Fields } from '../caller/fields.js';
import type { RequestDraft } from '../caller/request-draft.js';
import { textDocument } from '../caller/shared-fields.js';
import { asText } from '../json/json-values.js';
import { memberOf, objectIn, objectsIn, spelling } from './gemini.fields.js';
import { isPacked, unpackReasoning } from './gemini.signatures.js';

/** An answer has a few. */
const MOST_REASONING_PARTS = 100;
const AT_GOOGLE = /^gs:|^https:\/\/generativelanguage\.googleapis\.com\//;

export function decodeContents(contents: readonly Fields[], draft: RequestDraft): void {
  const calls = new OpenCalls();
  for (const content of contents) {
    const parts = objectsIn(content, 'parts');
    if (content.optionalString('role') === 'model') {
      addModelTurn(parts, calls, draft);
      continue;
    }
    const said: InputPart[] = [];
    for (const part of parts) {
      const response = objectIn(part, 'functionResponse');
      if (response) addResult(response, calls, draft);
      else said.push(...decodeInput(part, draft));
    }
    if (said.length > 0) draft.messages.push({ role: 'user', parts: said });
  }
}

/** Ids are optional here, and the other dialects need them. Those made up are the same on every turn. */
class OpenCalls {
  private readonly byName = new Map<string, Set<string>>();
  private count = 0;

  open(name: string, given: string | undefined): string {
    const id = asText(given) ?? `call_${String(this.count)}`;
    this.count++;
    this.byName.getOrInsertComputed(name, () => new Set()).add(id);
    return id;
  }

  close(name: string, given = ''): string {
    const ids = this.byName.get(name);
    const id = ids?.has(given) ? given : (ids?.values().next().value ?? given);
    ids?.delete(id);
    return id;
  }
}

function addModelTurn(parts: readonly Fields[], calls: OpenCalls, draft: RequestDraft): void {
  // A client may keep each chunk of a stream as a turn of its own.
  const last = draft.messages.at(-1);
  const said = last?.role === 'assistant' ? (last.parts as OutputPart[]) : [];
  if (last?.role !== 'assistant') draft.messages.push({ role: 'assistant', parts: said });
  let hasReasoning = said[0]?.type === 'reasoning';
  for (const part of parts) {
    const call = objectIn(part, 'functionCall');
    const signature = memberOf(part.value, 'thoughtSignature');
    if (isPacked(signature) && !hasReasoning) {
      said.unshift(...unpackReasoning(signature).slice(0, MOST_REASONING_PARTS));
      hasReasoning = true;
    }
    if (call) said.push(decodeCall(call, calls));
    else if (part.get('thought') === true) draft.addSizeOf(part);
    else if (part.has('text')) said.push({ type: 'text', text: part.text('text') });
    else if (signature === undefined) draft.addNativeContent(kindOf(part), part);
  }
}

function decodeCall(call: Fields, calls: OpenCalls): ToolCallPart {
  const name = call.name('name');
  const id = calls.open(name, call.optionalString('id'));
  const json = JSON.stringify(call.optionalObject('args')?.value ?? {});
  return { type: 'tool_call', id, name, arguments: json };
}

function addResult(result: Fields, calls: OpenCalls, draft: RequestDraft): void {
  const callId = calls.close(result.name('name'), result.optionalString('id'));
  const response = result.optionalObject('response')?.value ?? {};
  const { output, error } = response;
  const only = Object.keys(response).length === 1 && (output ?? error);
  const text: Text = isText(only) ? only : JSON.stringify(response);
  const files = objectsIn(result, 'parts').flatMap((part) => decodeInput(part, draft));
  const isError = error !== undefined && output === undefined ? true : undefined;
  draft.messages.push({ role: 'tool', callId, parts: [{ type: 'text', text }, ...files], isError });
}

function decodeInput(part: Fields, draft: RequestDraft): InputPart[] {
  if (part.has('text')) return [{ type: 'text', text: part.text('text') }];
  const inline = objectIn(part, 'inlineData');
  const file = inline ?? objectIn(part, 'fileData');
  if (!file) {
    draft.addNativeContent(kindOf(part), part);
    return [];
  }
  const mediaType = file.optionalString(spelling(file.value, 'mimeType'))?.toLowerCase() ?? '';
  const source = inline
    ? ({ type: 'base64', mediaType, data: inline.nonEmptyText('data') } as const)
    : ({ type: 'url', url: file.name(spelling(file.value, 'fileUri')) } as const);
  if (source.type === 'base64' || !AT_GOOGLE.test(source.url)) {
    if (mediaType.startsWith('image/')) return [{ type: 'image', source }];
    if (mediaType === 'application/pdf') return [{ type: 'document', source }];
  }
  if (source.type === 'base64' && mediaType.startsWith('text/')) {
    return [
      textDocument(undefined, Buffer.from(String(source.data), 'base64').toString(), undefined),
    ];
  }
  draft.addAttachment(mediaType.startsWith('audio/') ? 'input_audio' : 'file', file);
  return [];
}

function kindOf({ value }: Fields): string {
  return Object.keys(value)[0] ?? 'an empty part';
}
