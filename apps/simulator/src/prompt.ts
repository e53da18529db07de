export interface Turn {
  readonly role: 'system' | 'user' | 'assistant' | 'tool';
  readonly text: string;
  /** The tool calls that an assistant's turn makes. */
  readonly callIds?: readonly string[];
  /** The call that a tool's turn answers. */
  readonly resultOf?: string;
}

export interface OfferedTool {
  readonly name: string;
  readonly schema?: unknown;
}

/** As much of a request, in any dialect, as it takes to make up an answer. */
export interface Prompt {
  readonly model: string;
  readonly turns: readonly Turn[];
  readonly forcedTool?: OfferedTool;
  readonly forbidsTools?: boolean;
  /** Set when the answer must be JSON. */
  readonly json?: { readonly schema?: unknown };
  readonly wantsReasoning?: boolean;
  readonly maxTokens?: number;
  /** The cap counts the reasoning too. */
  readonly capsReasoning?: boolean;
  readonly stops?: readonly string[];
}

/**
 * GPT-5.6 on applies a default effort (https://github.com/BerriAI/litellm/pull/34569), and Claude 5
 * on thinks by default (https://platform.claude.com/docs/en/models/sonnet-5-6/whats-new-sonnet-5-6).
 */
const THINKS_UNASKED = /^(gpt-(5\.[6-9]|[6-9])|claude-[a-z]+-[5-9])/;

export const thinks = ({ model, wantsReasoning }: Prompt): boolean =>
  wantsReasoning === true || THINKS_UNASKED.test(model);

export const countTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / 4);

const TOKENS_AROUND_A_TURN = 3;

export const inputTokens = ({ turns }: Prompt): number =>
  turns.reduce((sum, turn) => sum + TOKENS_AROUND_A_TURN + countTokens(turn.text), 0);

export const textOf = (parts: readonly { text?: string }[] | null | undefined): string =>
  parts?.map((part) => part.text ?? '').join('') ?? '';

/** The prompt of an embedding request. */
export const promptOfInputs = (model: string, inputs: readonly string[]): Prompt => ({
  model,
  turns: inputs.map((text) => ({ role: 'user', text })),
});

/** Joins each run of assistant turns into one, as Anthropic and the Responses API do. */
export function mergeAssistantTurns(turns: readonly Turn[]): Turn[] {
  const merged: Turn[] = [];
  let run: { role: 'assistant'; text: string; callIds: string[] } | undefined;
  for (const turn of turns) {
    if (turn.role !== 'assistant') {
      merged.push(turn);
      run = undefined;
      continue;
    }
    if (!run) merged.push((run = { role: 'assistant', text: '', callIds: [] }));
    run.text += turn.text;
    run.callIds.push(...(turn.callIds ?? []));
  }
  return merged;
}
