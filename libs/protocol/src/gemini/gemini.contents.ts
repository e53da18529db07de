// A conversation as Gemini's contents. The types are in https://www.npmjs.com/package/@google/genai
import { type InputPart, type Message, type OutputPart, type ToolCallPart } from '#core';
import { isMadeUpId } from '../ids.js';
import { argumentsObject } from '../json/tool-arguments.js';
import type { CallDraft } from '../provider/call-draft.js';
import { attachmentsOf, joinText } from '../provider/content.js';
import { EARLIER_REASONING } from '../provider/refusable.js';
import { unsupported } from '../provider/unsupported.js';
import { UNSIGNED } from './gemini.signatures.js';

export const DIALECT = 'gemini';

interface Content {
  readonly role: 'user' | 'model';
  readonly parts: object[];
}

interface OpenCall {
  readonly place: number;
  readonly name: string;
  /** Only one that this provider issued. */
  readonly id?: string;
}

export function encodeContents(messages: readonly Message[], call: CallDraft): Content[] {
  const contents: Content[] = [];
  const add = (role: Content['role'], parts: readonly object[]) => {
    if (parts.length > 0 && contents.at(-1)?.role !== role) contents.push({ role, parts: [] });
    for (const part of parts) contents.at(-1)?.parts.push(part);
  };
  const open = new Map<string, OpenCall>();
  let results: Extract<Message, { role: 'tool' }>[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === 'assistant') add('model', outputParts(message.parts, open, call));
    else if (message.role !== 'tool') add('user', inputParts(message.parts));
    else if (results.push(message) && messages[index + 1]?.role !== 'tool') {
      // Without ids, only its place ties a result to its call.
      const placeOf = (callId: string) => open.get(callId)?.place ?? 0;
      results.sort((a, b) => placeOf(a.callId) - placeOf(b.callId));
      add(
        'user',
        results.map((result) => responsePart(result, open.get(result.callId))),
      );
      add(
        'user',
        results.flatMap(({ parts }) => inputParts(attachmentsOf(parts))),
      );
      results = [];
    }
  }
  return contents;
}

function inputParts(parts: readonly InputPart[]): object[] {
  return parts.flatMap((part): object[] => {
    if (part.type === 'text') return part.text === '' ? [] : [{ text: part.text }];
    if (part.source.type === 'url') throw unsupported('files by URL');
    return [{ inlineData: { mimeType: part.source.mediaType, data: part.source.data } }];
  });
}

function responsePart(
  { parts, isError }: Extract<Message, { role: 'tool' }>,
  called?: OpenCall,
): object {
  const response = { [isError ? 'error' : 'output']: joinText(parts) };
  return { functionResponse: { id: called?.id, name: called?.name ?? 'unknown', response } };
}

function outputParts(
  parts: readonly OutputPart[],
  open: Map<string, OpenCall>,
  draft: CallDraft,
): object[] {
  const signatures = signaturesIn(parts, draft);
  const calls = parts.filter((part): part is ToolCallPart => part.type === 'tool_call');
  const text = joinText(parts, '');
  const encoded = calls.map(({ id: callId, name, arguments: json }, place) => {
    const id = signatures.size > 0 && !isMadeUpId(callId) ? callId : undefined;
    open.set(callId, { place, name, id });
    // Of parallel calls, only the first has one.
    const thoughtSignature = signatures.get(callId) ?? (place === 0 ? UNSIGNED : undefined);
    return { functionCall: { id, name, args: argumentsObject(json) }, thoughtSignature };
  });
  return text === '' ? encoded : [{ text }, ...encoded];
}

/** By call. Vertex and AI Studio refuse each other's: https://github.com/BerriAI/litellm/issues/32140 */
function signaturesIn(parts: readonly OutputPart[], { model, refused }: CallDraft) {
  const signatures = new Map<string | undefined, string>();
  for (const part of refused.has(EARLIER_REASONING) ? [] : parts) {
    const signature = part.type === 'reasoning' ? part.signature : undefined;
    if (signature?.dialect !== DIALECT || signature.issuer !== model.provider.id) continue;
    signatures.set(signature.id, signature.data);
  }
  return signatures;
}
