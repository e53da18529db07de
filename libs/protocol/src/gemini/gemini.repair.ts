// What has to change in a caller's own body before a model of its dialect takes it.
import type { JsonObject } from '#core';
import { asObject, isList, isPresent, revise, reviseMember } from '../json/json-values.js';
import type { CallDraft } from '../provider/call-draft.js';
import { EARLIER_REASONING } from '../provider/refusable.js';
import { encodeContents } from './gemini.contents.js';
import { memberOf, spelling } from './gemini.fields.js';
import { isPacked, UNSIGNED } from './gemini.signatures.js';

const listOf = (value: unknown) => (isList(value) ? value : isPresent(value) ? [value] : []);
const partsOf = (content: unknown) => listOf(asObject(content).parts);

export function repairContents(call: CallDraft, body: JsonObject): void {
  const { members, additions, refused } = call;
  const { system, history, followUp } = additions;
  const repaired = revise(inWholeTurns(listOf(body.contents)), (content) =>
    content.role === 'model'
      ? withoutEmptyTexts(withSignatures(content, refused.has(EARLIER_REASONING)))
      : content,
  );
  members.contents = call.withAdditions(repaired, (added) => encodeContents(added, call), {
    history,
    followUp,
  });
  if (!system) return;
  const key = spelling(body, 'systemInstruction');
  members[key] = { parts: [{ text: system }, ...partsOf(body[key])] };
}

/** Google's SDK keeps each chunk of a stream as a turn of its own. */
function inWholeTurns(contents: readonly unknown[]): readonly unknown[] {
  const isModels = (index: number) => asObject(contents[index]).role === 'model';
  if (!contents.some((_, index) => isModels(index) && isModels(index + 1))) return contents;
  let parts: unknown[] = [];
  return contents.flatMap((content, index) => {
    if (!isModels(index)) return [content];
    if (!isModels(index - 1)) parts = [];
    for (const part of partsOf(content)) parts.push(part);
    return isModels(index + 1) || parts.length === 0 ? [] : [{ role: 'model', parts }];
  });
}

/** A stream ends in an empty text, which Vertex then refuses: https://github.com/firebase/firebase-js-sdk/issues/8714 */
function withoutEmptyTexts(content: JsonObject): JsonObject | undefined {
  const turn = reviseMember(content, 'parts', (part) =>
    part.text === '' && Object.values(part).filter(isPresent).length === 1 ? undefined : part,
  );
  return turn !== content && partsOf(turn).length === 0 ? undefined : turn;
}

/** A turn's first call must have a signature, and none may be another model's or another account's. */
function withSignatures(content: JsonObject, refusesAll: boolean): JsonObject {
  let hasCalled = false;
  return reviseMember(content, 'parts', (part) => {
    const key = spelling(part, 'thoughtSignature');
    const isFirstCall = !hasCalled && isPresent(memberOf(part, 'functionCall'));
    hasCalled ||= isFirstCall;
    const own = refusesAll || isPacked(part[key]) ? undefined : part[key];
    const signature = own ?? (isFirstCall ? UNSIGNED : undefined);
    return signature === part[key] ? part : { ...part, [key]: signature };
  });
}

/** Sets those of `settings` that differ, in the caller's spelling. */
export function repairSettings(
  { members }: CallDraft,
  body: JsonObject,
  settings: JsonObject,
): void {
  const key = spelling(body, 'generationConfig');
  const given = asObject(body[key]);
  const changes = Object.entries(settings)
    .map(([name, value]) => [spelling(given, name), value] as const)
    .filter(([name, value]) => given[name] !== value);
  if (changes.length > 0) members[key] = { ...given, ...Object.fromEntries(changes) };
}
