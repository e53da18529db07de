import { NO_USAGE, type ChatRequest, type Exchange, type Outcome } from '#core';

const BUILT_IN_TEXT = 'Sorry, the assistant is unavailable right now. Please try again shortly.';

/** Undefined where a fixed text would break the caller's program, which expects JSON or a tool call. */
export function staticTextFor({ route }: Exchange, request: ChatRequest): string | undefined {
  if (route.staticAnswer === false) return undefined;
  if (request.dialect === 'simple') return route.staticAnswer ?? BUILT_IN_TEXT;
  const forProgram =
    request.format !== undefined || request.tools.length + request.nativeTools.length > 0;
  return forProgram ? undefined : route.staticAnswer;
}

export function staticOutcome(text: string): Outcome {
  return {
    source: 'static',
    answer: {
      model: 'static',
      parts: [{ type: 'text', text }],
      native: [],
      finish: 'stop',
      usage: NO_USAGE,
    },
  };
}
