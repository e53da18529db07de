import type { Answer, Finish } from '../answer.js';
import { Frames, namedEvent } from '../frames.js';
import { readShape } from '../rules.js';
import type { Endpoint } from '../vendor.js';
import { errorBody } from './error-body.js';
import { compactionItem, type OutputItem, outputItems } from './responses.items.js';
import { responsesPrompt, type ResponsesRequest, responsesRequest } from './responses.request.js';
import { checkResponses, checkUnverified } from './responses.rules.js';
import { encryptedFor, store, withStoredItems } from './responses.state.js';

const INCOMPLETE_REASONS: Partial<Record<Finish, string>> = {
  length: 'max_output_tokens',
  content_filter: 'content_filter',
};

export const responsesEndpoint: Endpoint = ({ body, behaviour, provider }) => {
  const account = behaviour.keepsState ? provider : undefined;
  const given = readShape(responsesRequest, body);
  const request = account ? withStoredItems(given, account) : given;
  const prompt = responsesPrompt(request);
  const encrypted = encryptedFor(account);
  const itemsOf = (answer: Answer) => {
    const items = outputItems(request, answer, { raw: behaviour.rawReasoning, encrypted });
    // An answer that broke off is not stored.
    if (account && !behaviour.fault) store(request, finished(request, answer, items), account);
    return items;
  };
  return {
    prompt,
    check() {
      checkResponses(request, prompt, encrypted);
      if (behaviour.account === 'unverified') checkUnverified(request);
    },
    whole: (answer) => finished(request, answer, itemsOf(answer)),
    stream: request.stream
      ? (answer) => responseStream(request, answer, itemsOf(answer))
      : undefined,
    reportsInStream: 'context_too_long',
  };
};

/** `CompactedResponse` in https://www.npmjs.com/package/openai */
export const compactEndpoint: Endpoint = (given) => {
  const { prompt, check } = responsesEndpoint(given);
  const request = readShape(responsesRequest, given.body);
  const encrypted = encryptedFor(given.behaviour.keepsState ? given.provider : undefined);
  const { input } = given.body as { input: unknown };
  const said = Array.isArray(input)
    ? (input as { role?: string }[]).filter(({ role }) => role === 'user')
    : [];
  return {
    prompt,
    check,
    whole: (answer) => {
      const { id, created_at, usage } = finished(request, answer, []);
      const output = [...said, compactionItem(answer.serial, encrypted).done];
      return { id, object: 'response.compaction', created_at, output, usage };
    },
  };
};

const started = (request: ResponsesRequest, { serial }: Answer) => ({
  id: `resp_${serial}`,
  object: 'response',
  created_at: Math.floor(Date.now() / 1000),
  status: 'in_progress',
  error: null,
  incomplete_details: null,
  instructions: request.instructions ?? null,
  model: request.model,
  output: [],
  parallel_tool_calls: request.parallel_tool_calls ?? true,
  previous_response_id: request.previous_response_id ?? null,
  temperature: request.temperature ?? 1,
  top_p: request.top_p ?? 1,
  tool_choice: request.tool_choice ?? 'auto',
  tools: (request.tools ?? []).map((tool) =>
    tool.type === 'function' ? { strict: true, parameters: null, ...tool } : tool,
  ),
  metadata: {},
});

function finished(request: ResponsesRequest, answer: Answer, items: OutputItem[]) {
  const { input, cached, cacheWrite, output, reasoning } = answer.usage;
  const reason = INCOMPLETE_REASONS[answer.finish];
  return {
    ...started(request, answer),
    status: reason ? 'incomplete' : 'completed',
    incomplete_details: reason ? { reason } : null,
    output: items.map((item) => item.done),
    usage: {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cached, cache_write_tokens: cacheWrite },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: reasoning },
      total_tokens: input + output,
    },
  };
}

function responseStream(request: ResponsesRequest, answer: Answer, items: OutputItem[]): Frames {
  let sequence = 0;
  const event = (type: string, fields: object) =>
    namedEvent(`response.${type}`, { ...fields, sequence_number: sequence++ });
  const frames = new Frames('sse', (failure) => {
    // The schema puts the error's fields at the top of the event; the SDK looks for them in `error`.
    const { error } = errorBody(failure);
    const { code, message, param } = error;
    return namedEvent('error', { code, message, param, error, sequence_number: sequence });
  });

  const opened = { response: started(request, answer) };
  frames.opening = event('created', opened) + event('in_progress', opened);
  for (const [output_index, item] of items.entries()) {
    const ofItem = ([type, fields]: OutputItem['deltas'][number]) =>
      event(type, { item_id: item.id, output_index, ...fields });
    frames.event(event('output_item.added', { output_index, item: item.added }));
    frames.event(item.before.map(ofItem).join(''));
    for (const delta of item.deltas) frames.output(ofItem(delta), item.part);
    frames.event(item.after.map(ofItem).join(''));
    frames.event(event('output_item.done', { output_index, item: item.done }));
  }
  const response = finished(request, answer, items);
  frames.event(event(response.status, { response }));
  return frames;
}
