import type { Behaviour } from './behaviour.js';
import { countTokens, inputTokens, thinks, type Prompt, type Turn } from './prompt.js';
import { resumedText, withoutResumeTurns } from './resume.js';
import { sampleOf } from './samples.js';

export interface ToolCall {
  readonly name: string;
  readonly arguments: unknown;
  /** The scripted id, or a new one with the vendor's prefix. */
  readonly id: (prefix: string) => string;
}

export type Usage = Required<NonNullable<Behaviour['usage']>>;
export type Finish = NonNullable<Behaviour['finish']>;

/** What a provider has to say, in no dialect yet. */
export interface Answer {
  /** Unique in this process. */
  readonly serial: string;
  readonly reasoning: readonly string[];
  readonly text: readonly string[];
  readonly toolCalls: readonly ToolCall[];
  readonly finish: Finish;
  readonly stopSequence?: string;
  readonly usage: Usage;
}

type ReplyText = Pick<Answer, 'text' | 'stopSequence'> & { finish?: Finish };

let answersMade = 0;

/** Splits text as a model would stream it: a word, or a few characters, at a time. */
const inPieces = (text: string): string[] => text.match(/\s?\S{1,12}|\s/gu) ?? [];

export function composeAnswer(provider: string, prompt: Prompt, scripted: Behaviour): Answer {
  const behaviour = atStepOfJob(prompt, scripted);
  const serial = `sim${String(++answersMade).padStart(8, '0')}`;
  const toolCalls = chooseToolCalls(provider, prompt, behaviour).map((call, index) => ({
    name: call.name,
    arguments: call.arguments ?? {},
    id: (prefix: string) => call.id ?? `${prefix}_${serial}n${index}`,
  }));
  const calling = toolCalls.length > 0;
  // Thinking that nobody asked for comes without its text.
  const unasked = behaviour.thinkingMs && thinks(prompt) ? [''] : [];
  const thoughts = behaviour.reasoning ?? (prompt.wantsReasoning ? 'Let me think.' : unasked);
  const cap = (prompt.capsReasoning ? prompt.maxTokens : undefined) ?? Infinity;
  const reasoning = (typeof thoughts === 'string' ? inPieces(thoughts) : thoughts).slice(0, cap);
  const left = cap === Infinity ? prompt : { ...prompt, maxTokens: cap - reasoning.length };
  const { text, finish, stopSequence } = replyText(provider, left, behaviour, calling);
  const callTokens = calling ? countTokens(JSON.stringify(toolCalls)) : 0;
  return {
    serial,
    reasoning,
    text,
    toolCalls,
    finish: behaviour.finish ?? finish ?? (calling ? 'tool_calls' : 'stop'),
    stopSequence,
    usage: {
      input: inputTokens(prompt),
      cached: 0,
      cacheWrite: 0,
      output: reasoning.length + text.length + callTokens,
      reasoning: reasoning.length,
      ...behaviour.usage,
    },
  };
}

function atStepOfJob({ turns }: Prompt, behaviour: Behaviour): Behaviour {
  const { job = [] } = behaviour;
  const step = job[turns.filter(({ role }) => role === 'tool').length] ?? job.at(-1);
  return step
    ? { ...behaviour, text: step.text, toolCalls: step.call ? [step.call] : [] }
    : behaviour;
}

function chooseToolCalls(
  provider: string,
  { turns, forcedTool, forbidsTools }: Prompt,
  { toolCalls, toolRounds, job }: Behaviour,
): { name: string; arguments?: unknown; id?: string }[] {
  if (toolCalls && !(forbidsTools && job)) return toolCalls;
  if (toolRounds) {
    const sinceQuestion = sinceLastQuestion(withoutResumeTurns(turns));
    return toolRounds[sinceQuestion.filter((turn) => turn.callIds?.length).length] ?? [];
  }
  if (!forcedTool) return [];
  return [{ name: forcedTool.name, arguments: sampleOf(forcedTool.schema, provider) }];
}

const sinceLastQuestion = (turns: readonly Turn[]) =>
  turns.slice(turns.findLastIndex((turn) => turn.role === 'user') + 1);

/** Scripted text is said as written. Only the default answer obeys caps and stop sequences. */
function replyText(
  provider: string,
  prompt: Prompt,
  behaviour: Behaviour,
  calling: boolean,
): ReplyText {
  // In a tool loop, the text is the last word and not a part of every round.
  if (calling && !behaviour.toolCalls) return { text: [] };
  const scripted = scriptedPieces(behaviour);
  const own = scripted?.join('') ?? (calling ? '' : defaultText(provider, prompt));
  const resumed = resumedText(prompt.turns, own, behaviour.resume);
  if (resumed !== undefined) return { text: inPieces(resumed) };
  return scripted || calling ? { text: scripted ?? [] } : withinLimits(own, prompt);
}

function scriptedPieces({ text, chunks }: Behaviour): string[] | undefined {
  if (typeof chunks === 'number') return Array.from({ length: chunks }, (_, i) => `word${i} `);
  return chunks ?? (text === undefined ? undefined : inPieces(text));
}

function defaultText(provider: string, { json, turns }: Prompt): string {
  if (json) return JSON.stringify(json.schema ? sampleOf(json.schema, provider) : { provider });
  const results = sinceLastQuestion(turns).filter((turn) => turn.role === 'tool');
  const greeting = `Hello from the simulated provider ${provider}.`;
  if (results.length === 0) return greeting;
  return `${greeting} The tools said: ${results.map((turn) => turn.text).join(', ')}`;
}

function withinLimits(text: string, { stops = [], maxTokens = Infinity }: Prompt): ReplyText {
  const [stopSequence] = stops
    .filter((stop) => text.includes(stop))
    .sort((a, b) => text.indexOf(a) - text.indexOf(b));
  const pieces = inPieces(stopSequence ? text.slice(0, text.indexOf(stopSequence)) : text);
  if (pieces.length > maxTokens) return { text: pieces.slice(0, maxTokens), finish: 'length' };
  return { text: pieces, stopSequence };
}
