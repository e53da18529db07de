import { invalidRequest, type JsonObject, type Message } from '#core';
import { childSpans, MAX_DEPTH, ScanCounts } from './json-scanner.js';
import { parseObject } from './json-values.js';

const NO_ARGUMENTS = /^\s*(?:null)?$/;

/**
 * A call's arguments for the dialects that want an object. Models do write broken JSON; it is kept
 * as text, so that the conversation that holds it can go on.
 */
export function argumentsObject(json: string): JsonObject {
  if (NO_ARGUMENTS.test(json)) return {};
  const isWithinLimits =
    json.length <= MAX_DEPTH || typeof childSpans(Buffer.from(json), 0) !== 'string';
  return (isWithinLimits ? parseObject(json) : undefined) ?? { malformed_arguments: json };
}

/** A custom tool takes one raw text, which as a function's arguments is this one member. */
export const CUSTOM_PARAMETERS: JsonObject = {
  type: 'object',
  properties: { input: { type: 'string', description: "The tool's whole input, as raw text." } },
  required: ['input'],
  additionalProperties: false,
};

export function customArguments(input: string): string {
  return JSON.stringify({ input });
}

/** A model may misname the one member, or write the raw text with no JSON around it. */
export function customInput(json: string): string {
  const given = parseObject(json) ?? {};
  const values = Object.values(given);
  const input = given.input ?? (values.length === 1 ? values[0] : undefined);
  return typeof input === 'string' ? input : json;
}

/** Arguments no longer than this cannot hold enough values to matter. */
const UNCOUNTED_LENGTH = 200_000;
const MAX_LENGTH = 8 * 2 ** 20;

/** Arguments are JSON inside strings, which a translation parses, so a body's limits hold for them too. */
export function checkArgumentLimits(messages: readonly Message[]): void {
  const texts: string[] = [];
  let length = 0;
  for (const { parts } of messages) {
    for (const part of parts) {
      if (part.type !== 'tool_call') continue;
      texts.push(part.arguments);
      length += part.arguments.length;
    }
  }
  if (length <= UNCOUNTED_LENGTH) return;
  if (length > MAX_LENGTH) throw invalidRequest("The tool calls' arguments have more than 8 MB.");
  const counts = new ScanCounts();
  for (const text of texts) {
    childSpans(Buffer.from(text), 0, Infinity, counts);
    if (counts.excess) throw invalidRequest(`The tool calls' arguments have ${counts.excess}.`);
  }
}

/** Whether JSON text stops inside a string, a list or an object. */
export function breaksOff(json: string): boolean {
  let [depth, isInString] = [0, false];
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
  }
  return isInString || depth > 0;
}
