// The order of messages that a server, or a model's chat template, insists on.
import { isText, joinTexts, type JsonObject, type Text } from '#core';
import { asList, asObject } from '../json/json-values.js';
import { isSystem } from '../provider/call-draft.js';
import { LATER_SYSTEM, TWO_USER_TURNS, USER_AFTER_TOOL } from '../provider/refusable.js';

const AFTER_RESULTS = { role: 'assistant', content: 'I have the results.' };

/** The same list unless a rule holds. */
export function fitTurns(
  given: readonly unknown[],
  refused: ReadonlySet<string>,
): readonly unknown[] {
  let messages = given;
  if (refused.has(LATER_SYSTEM) || refused.has(TWO_USER_TURNS)) {
    const { leading, rest } = splitSystem(messages);
    const first = leading.length > 1 ? [{ role: 'system', content: textOfAll(leading) }] : leading;
    messages = [...first, ...rest];
  }
  if (refused.has(TWO_USER_TURNS)) messages = joinUserTurns(messages);
  if (!refused.has(USER_AFTER_TOOL)) return messages;
  return messages.flatMap((message, index, all) =>
    roleOf(message) === 'user' && roleOf(all[index - 1]) === 'tool'
      ? [AFTER_RESULTS, message]
      : [message],
  );
}

/**
 * The system messages that open the list, and the rest. A later one stays in its place as the user's,
 * since moving it to the top would change the prompt's start, and so miss the server's cache on each turn.
 */
export function splitSystem(messages: readonly unknown[]) {
  const firstOther = messages.findIndex((message) => !isSystem(asObject(message)));
  const split = firstOther === -1 ? messages.length : firstOther;
  const rest = messages
    .slice(split)
    .map((message) =>
      isSystem(asObject(message)) ? { ...asObject(message), role: 'user' } : message,
    );
  return { leading: messages.slice(0, split).map(asObject), rest };
}

export function textOfAll(messages: readonly JsonObject[]): Text {
  const texts = messages.flatMap(partsOf).map((part) => asObject(part).text);
  return joinTexts(texts.filter(isText), '\n\n');
}

function joinUserTurns(messages: readonly unknown[]): unknown[] {
  const runs: JsonObject[][] = [];
  for (const message of messages.map(asObject)) {
    const run = runs.at(-1);
    if (message.role === 'user' && run?.[0]?.role === 'user') run.push(message);
    else runs.push([message]);
  }
  return runs.map((run) => {
    if (run.length === 1) return run[0];
    const isAllText = run.every(({ content }) => isText(content));
    return { role: 'user', content: isAllText ? textOfAll(run) : run.flatMap(partsOf) };
  });
}

function partsOf({ content }: JsonObject): readonly unknown[] {
  return isText(content) ? [{ type: 'text', text: content }] : asList(content);
}

function roleOf(message: unknown): unknown {
  return asObject(message).role;
}
