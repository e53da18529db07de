// A neutral answer, or an error, as a caller of `generateContent` reads it.
import {
  NO_USAGE,
  type Answer,
  type AnswerPart,
  type FinishReason,
  type GatewayError,
} from '#core';
import { makeId } from '../ids.js';
import { parseObject } from '../json/json-values.js';
import { packReasoning } from './gemini.signatures.js';

const FINISH_REASONS: Record<FinishReason, string> = {
  stop: 'STOP',
  tool_calls: 'STOP',
  length: 'MAX_TOKENS',
  content_filter: 'SAFETY',
};

const STATUSES = new Map([
  [401, 'UNAUTHENTICATED'],
  [403, 'PERMISSION_DENIED'],
  [404, 'NOT_FOUND'],
  [429, 'RESOURCE_EXHAUSTED'],
  [502, 'UNAVAILABLE'],
  [503, 'UNAVAILABLE'],
  [504, 'DEADLINE_EXCEEDED'],
]);

/** `said` is the text and the thoughts to show. Of the answer's own parts, only the calls are written. */
export function encodeReply(answer: Answer, said: readonly object[]): string {
  const { parts, finish, usage = NO_USAGE } = answer;
  const reasoning = parts.filter((part) => part.type === 'reasoning');
  const calls = parts
    .filter((part) => part.type === 'tool_call')
    .map(({ id, name, arguments: json }) => ({ id, name, args: parseObject(json) }));
  // This dialect has no form for half a call.
  const whole = calls
    .filter(({ args }) => args)
    .map((functionCall, place) => ({
      functionCall,
      thoughtSignature: place === 0 && reasoning.length > 0 ? packReasoning(reasoning) : undefined,
    }));
  const isMalformed = whole.length < calls.length && finish !== 'length';
  const shown = [...said, ...whole];
  return JSON.stringify({
    candidates: [
      {
        content: { role: 'model', parts: shown.length > 0 ? shown : [{ text: '' }] },
        finishReason: isMalformed ? 'MALFORMED_FUNCTION_CALL' : FINISH_REASONS[finish],
        index: 0,
      },
    ],
    usageMetadata: {
      promptTokenCount: usage.inputTokens,
      cachedContentTokenCount: usage.cachedTokens || undefined,
      candidatesTokenCount: Math.max(0, usage.outputTokens - usage.reasoningTokens),
      thoughtsTokenCount: usage.reasoningTokens || undefined,
      totalTokenCount: usage.inputTokens + usage.outputTokens,
    },
    modelVersion: answer.model,
    responseId: answer.id ?? makeId('resp_'),
  });
}

export function encodeSaid(parts: readonly AnswerPart[], showsThoughts: boolean): object[] {
  return parts.flatMap((part): object[] => {
    if (part.type === 'tool_call' || part.text === '') return [];
    if (part.type !== 'reasoning') return [{ text: part.text }];
    return showsThoughts ? [{ text: part.text, thought: true }] : [];
  });
}

export function encodeError(error: GatewayError): string {
  const { status: code, message, retryAfterSeconds: seconds } = error;
  const status = STATUSES.get(code) ?? (code < 500 ? 'INVALID_ARGUMENT' : 'INTERNAL');
  const type = (name: string) => ({ '@type': `type.googleapis.com/google.rpc.${name}` });
  const details = [
    { ...type('ErrorInfo'), reason: error.code.toUpperCase(), domain: 'seawall' },
    ...(seconds === undefined ? [] : [{ ...type('RetryInfo'), retryDelay: `${seconds}s` }]),
  ];
  return JSON.stringify({ error: { code, message, status, details } });
}
