import { z } from 'zod';

/** Errors that a provider reports in its own words. */
export const FAILURES = [
  'bad_request',
  'rate_limit',
  'server_error',
  'overloaded',
  'context_too_long',
  'out_of_credit',
  'wrong_key',
  'model_not_found',
] as const;

export const FAULTS = [
  ...FAILURES,
  'content_filter',
  'html_page',
  'reset',
  'silence',
  'late_first_token',
  'error_in_200',
  'cut_after_headers',
  'cut',
  'no_finish',
  'stall',
  'garbled',
  'no_end_marker',
] as const;

export const PARTS = ['reasoning', 'text', 'tool_call'] as const;

const count = z.int().nonnegative();
const milliseconds = z.number().min(0).max(86_400_000);
const status = z.int().min(200).max(599);
const headers = z.record(z.string(), z.string());

const toolCall = z.strictObject({
  name: z.string(),
  arguments: z.record(z.string(), z.unknown()).optional(),
  id: z.string().optional(),
});

const answerFields = {
  text: z.string(),
  /** The text's pieces, or how many numbered words to make up. */
  chunks: z.union([z.array(z.string()), count.max(1_000_000)]),
  reasoning: z.union([z.string(), z.array(z.string())]),
  /** On Responses, reasoning comes as raw text with an empty summary. */
  rawReasoning: z.boolean(),
  /** Made on every call. */
  toolCalls: z.array(toolCall),
  /** One list for each round of a tool loop; text follows. The history says which round it is. */
  toolRounds: z.array(z.array(toolCall)),
  /** An agent's job: what to say and call after as many tool results as the step's index. */
  job: z.array(z.strictObject({ text: z.string(), call: toolCall.optional() })),
  finish: z.enum(['stop', 'length', 'tool_calls', 'content_filter']),
  /** `cached` and `cacheWrite` are part of `input`, and `reasoning` is part of `output`. */
  usage: z
    .strictObject({
      input: count,
      cached: count,
      cacheWrite: count,
      output: count,
      reasoning: count,
    })
    .partial(),
  /** It reports no usage at all. */
  hidesUsage: z.boolean(),
  /** In US dollars, for a provider that reports what it billed. */
  cost: z.number().nonnegative(),
  /** In US dollars: what OpenRouter's provider billed, where the account has its own key there. */
  ownKeyCost: z.number().nonnegative(),
  /** Web searches that it makes, where the request offers that tool and up to its cap. */
  searches: count,
  /** The usage of the summary that it writes first, where the request allows a compaction. */
  compaction: z.strictObject({ input: count, cacheWrite: count, output: count }),
  /** A page that the whole text cites. */
  cites: z.strictObject({ url: z.string(), title: z.string() }),
  /** On Chat, a call's first delta has an empty name. */
  lateToolName: z.boolean(),
  headers,
  resume: z.enum(['continue', 'restart', 'unrelated']),
};

const timingFields = {
  /** The model whose rules apply, whatever name the call gives. */
  deploymentOf: z.string(),
  headersDelayMs: milliseconds,
  firstTokenDelayMs: milliseconds,
  /** A further wait for the first token, but only where the model thinks, asked or not. */
  thinkingMs: milliseconds,
  chunkDelayMs: milliseconds,
  /** A further wait after the first piece of a tool call. */
  callDelayMs: milliseconds,
  /** A stream sends a ping this often while it waits or stalls. */
  pingMs: milliseconds.positive(),
  /** A log-normal wait for the first token. With `byPrompt`, one prompt always waits as long. */
  latency: z.strictObject({
    medianMs: milliseconds,
    sigma: z.number().min(0).max(3).optional(),
    byPrompt: z.boolean().optional(),
  }),
};

const faultFields = {
  fault: z.enum(FAULTS),
  /** The share of calls that meet `fault` or `raw`. */
  rate: z.number().min(0).max(1),
  /** Pieces of output that get through before a stream's fault. */
  afterChunks: count,
  /** Instead of `afterChunks`: the fault strikes halfway through this part, if the answer has one. */
  inside: z.enum(PARTS),
  /** What `error_in_200` reports. */
  error: z.enum(FAILURES),
  /** Replaces the status of an error reply. */
  status,
  retryAfterMs: milliseconds,
  lateByMs: milliseconds,
  raw: z.strictObject({
    status: status.optional(),
    headers: headers.optional(),
    body: z.string(),
    bodyEncoding: z.literal('base64').optional(),
    splitBytes: z.int().positive().optional(),
  }),
};

const behaviour = z
  .strictObject({
    ...answerFields,
    ...timingFields,
    ...faultFields,
    /** Calls that it lasts for. The default is one, but for ever at the end of a script. */
    times: z.int().positive(),
    seed: z.int(),
    /** The only key that is accepted. */
    apiKey: z.string(),
    contextWindow: z.int().positive(),
    /** The most tokens that the account's tier (Groq) or its credit (OpenRouter) allows one request. */
    allowedTokens: count,
    /** On Anthropic, the organization is on hold, has compiled too many schemas or has no fast mode. On OpenAI, it is not verified. */
    account: z.enum(['on_hold', 'out_of_schemas', 'no_fast_mode', 'unverified']),
    /** On Responses, it stores its answers, and refuses ids and encrypted content that it did not issue. */
    keepsState: z.boolean(),
    /** It answers 404 on Responses, as most compatible servers do. */
    chatOnly: z.boolean(),
    /** Accepts requests that break the real provider's rules. */
    lenient: z.boolean(),
  })
  .partial();

export type Behaviour = z.infer<typeof behaviour>;
export type Fault = (typeof FAULTS)[number];
export type Part = (typeof PARTS)[number];
export type FailureKind = (typeof FAILURES)[number];

/** Checks a behaviour or a list of them, so that a misspelt field cannot pass for health. */
export function parseScript(script: unknown): Behaviour[] {
  const result = z.array(behaviour).safeParse(Array.isArray(script) ? script : [script]);
  if (!result.success) throw new TypeError(`Bad behaviour: ${z.prettifyError(result.error)}`);
  return result.data;
}
