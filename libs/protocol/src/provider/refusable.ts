// What a model may refuse of a call, beside the settings that go by their own wire names.

/** Tools on Chat Completions. The call then goes to Responses. */
export const TOOLS_ON_CHAT = 'tools on chat';
/** The caller's own `stream_options`, as opposed to the usage that the gateway asks for there. */
export const CALLERS_STREAM_OPTIONS = "the caller's stream_options";
/** A cap that a budget put on the call, and that is more than the model can write in any case. */
export const AFFORDABLE_CAP = 'the affordable cap';
/** The caller's cap, which is more than the model can write, so that the answer stays under it in any case. */
export const LARGE_CAP = 'a cap that is too large';
/** The Responses API, which the server lacks. The call then goes to Chat Completions. */
export const RESPONSES_API = 'the responses api';
/** Something in a body that was written for the model's maker. The call is then translated. */
export const CALLERS_BODY = "the caller's own body";
/** The ids of stored answers. The call is then made with those written out. */
export const STORED_IDS = 'stored ids';
/** Reasoning from earlier turns, of which some is another account's or another model's. */
export const EARLIER_REASONING = 'earlier reasoning';
/** An encrypted summary of earlier turns, or message from another agent. */
export const ENCRYPTED_TURNS = 'encrypted turns';
/** OpenAI writes them only for an organization that it has verified. */
export const REASONING_SUMMARY = 'reasoning.summary';
/** Half of a character, which an agent leaves where it cuts a tool's output. */
export const LONE_SURROGATES = 'lone surrogates';
/** What tool-parameters.ts mends in a tool's schema. */
export const UNUSUAL_PARAMETERS = 'unusual parameters';

// The rules of a server, or of a model's chat template, on the messages.
export const DEVELOPER_ROLE = 'the developer role';
/** Any system message but the very first. */
export const LATER_SYSTEM = 'a later system message';
export const TWO_USER_TURNS = 'two user messages in a row';
export const USER_AFTER_TOOL = "a user message after a tool's";
/** Any but nine letters and digits. */
export const USUAL_CALL_IDS = 'the usual call ids';
export const REASONING_TEXT = 'the text of earlier reasoning';
export const NO_REASONING_TEXT = 'a tool loop without its reasoning';

/** OpenAI's members that an answer can do without, and that many a compatible server does not know. */
export const OPTIONAL_MEMBERS = [
  ...['user', 'safety_identifier', 'metadata', 'store', 'service_tier', 'verbosity', 'prediction'],
  ...['prompt_cache_key', 'prompt_cache_options', 'prompt_cache_retention', 'modalities'],
];

/** These tell of one request alone, so they are no lesson for the next. */
export const REFUSED_ONCE = [
  AFFORDABLE_CAP,
  LARGE_CAP,
  CALLERS_BODY,
  STORED_IDS,
  EARLIER_REASONING,
  ENCRYPTED_TURNS,
  LONE_SURROGATES,
  UNUSUAL_PARAMETERS,
];
