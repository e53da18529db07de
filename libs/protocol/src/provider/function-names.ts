// A model of another dialect knows only plain functions, each with one short name.
import { hash } from 'node:crypto';
import type { Message, OutputPart, Tool, ToolIdentity } from '#core';
import { unsupported } from './unsupported.js';

/** Gemini takes none that starts with a digit or a dash: https://github.com/kaitranntt/ccs/issues/25 */
const VALID_NAME = /^[a-zA-Z_][\w-]{0,63}$/;

/** The same for a tool in every request, so that the provider's prompt cache still hits. */
export function functionNameOf({ name, namespace }: ToolIdentity): string {
  const joined = namespace === undefined ? name : `${namespace}__${name}`;
  if (VALID_NAME.test(joined)) return joined;
  const ending = joined.slice(-55).replace(/[^\w-]/g, '_');
  const stem = VALID_NAME.test(ending) ? ending : `_${ending.slice(-54)}`;
  return `${stem}_${hash('sha256', joined).slice(0, 8)}`;
}

function isPlainFunction({ name, namespace, kind }: ToolIdentity): boolean {
  return namespace === undefined && kind === undefined && VALID_NAME.test(name);
}

function asFunction<Named extends ToolIdentity>(named: Named): Named {
  if (isPlainFunction(named)) return named;
  return { ...named, name: functionNameOf(named), namespace: undefined, kind: undefined };
}

export function offeredFunctions(tools: readonly Tool[]): Tool[] {
  return tools.filter(({ withheld }) => !withheld).map(asFunction);
}

export function withFunctionCalls(message: Message): Message {
  const isPlain = (part: OutputPart) => part.type !== 'tool_call' || isPlainFunction(part);
  if (message.role !== 'assistant' || message.parts.every(isPlain)) return message;
  const parts = message.parts.map((part) => (part.type === 'tool_call' ? asFunction(part) : part));
  return { ...message, parts };
}

/** The way back, by function name. Undefined where every tool is a plain function already. */
export function identitiesOf(tools: readonly Tool[]): Map<string, ToolIdentity> | undefined {
  if (tools.every(isPlainFunction)) return undefined;
  const identities = new Map(
    tools.map(({ name, namespace, kind }) => [
      functionNameOf({ name, namespace }),
      { name, namespace, kind },
    ]),
  );
  if (identities.size < tools.length) throw unsupported('two tools whose names join to the same');
  return identities;
}
