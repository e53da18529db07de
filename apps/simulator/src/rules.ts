// Rules on tools that vendors share: https://developers.openai.com/api/docs/guides/function-calling and
// https://platform.claude.com/docs/en/agents-and-tools/tool-use/overview
import { z } from 'zod';
import type { OfferedTool, Turn } from './prompt.js';
import type { Failure } from './vendor.js';

/** A request that the real provider would refuse. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly param?: string,
    readonly code?: string,
    readonly status = 400,
    readonly more: Pick<Failure, 'type' | 'detail'> = {},
  ) {
    super(message);
  }
}

export function refuseIf(broken: unknown, message: string, param?: string, code?: string): void {
  if (broken) throw new Refusal(message, param, code);
}

export function readShape<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const param = issue?.path.join('.') || 'body';
  throw new Refusal(`${param}: ${issue?.message ?? 'invalid'}`, param);
}

/** A list for which a bare string may stand. */
export const listOrString = <T>(item: z.ZodType<T>, fromString: (text: string) => unknown) =>
  z.preprocess((value) => (typeof value === 'string' ? [fromString(value)] : value), z.array(item));

export const strings = listOrString(z.string(), (text) => text);
export const jsonObject = z.record(z.string(), z.unknown());

export const isBase64 = (text: string): boolean =>
  text.length > 0 && text.length % 4 === 0 && !/[^A-Za-z0-9+/]/.test(text.replace(/==?$/, ''));

export function checkToolName(name: string | undefined): void {
  refuseIf(
    !/^[\w-]{1,64}$/.test(name ?? ''),
    `tools: the name "${name ?? ''}" does not match the pattern ^[a-zA-Z0-9_-]{1,64}$`,
    'tools',
  );
}

export const hasAnyOf = (keywords: readonly string[], schema: object | null = {}): boolean =>
  keywords.some((keyword) => schema !== null && keyword in schema);

/** The tool that a forcing `tool_choice` picks: the one it names, else the first. */
export function forcedTool(tools: readonly OfferedTool[], name?: string): OfferedTool {
  const tool = tools.find((offered) => name === undefined || offered.name === name);
  if (!tool) throw new Refusal('tool_choice: no such tool is offered', 'tool_choice');
  return tool;
}

/** Every tool call is answered once, before anything else is said. */
export function checkToolResults(turns: readonly Turn[]): void {
  const waiting = new Set<string>();
  const checkAnswered = () =>
    refuseIf(
      waiting.size > 0,
      `messages: tool calls have no result straight after them: ${[...waiting].join(', ')}`,
      'messages',
    );
  for (const { role, resultOf = '', callIds = [] } of turns) {
    if (role === 'tool') {
      const problem = `messages: the tool result "${resultOf}" answers no call of the turn before`;
      refuseIf(!waiting.delete(resultOf), problem, 'messages');
      continue;
    }
    checkAnswered();
    for (const id of callIds) {
      refuseIf(waiting.has(id), `messages: the tool call id "${id}" is used twice`, 'messages');
      waiting.add(id);
    }
  }
  checkAnswered();
}
