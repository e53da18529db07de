// Replies word for word, for the simulator's `raw` behaviour.

export const rawJson = (body: unknown, status = 200, headers = {}) => ({
  raw: { status, headers, body: typeof body === 'string' ? body : JSON.stringify(body) },
});

export const rawEvents = (events: object[], end = '') => ({
  raw: {
    headers: { 'content-type': 'text/event-stream' },
    body: events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('') + end,
  },
});

/** A Messages stream with one block, which has these deltas. */
export function rawMessageStream(block: object, deltas: object[], stopReason: string) {
  const usage = { input_tokens: 5, output_tokens: 1 };
  return rawEvents([
    { type: 'message_start', message: { id: 'm', role: 'assistant', content: [], usage } },
    { type: 'content_block_start', index: 0, content_block: block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: stopReason }, usage },
    { type: 'message_stop' },
  ]);
}

/** A chat completion, or its stream, with one delta for each of `deltas`. */
export function rawCompletion(
  stream: boolean,
  deltas: object[],
  finish: string | object,
  more = {},
) {
  const end = typeof finish === 'string' ? { finish_reason: finish } : finish;
  const reply = (choices, rest = {}) => ({ id: 'c', created: 1, model: 'm', choices, ...rest });
  if (!stream) {
    const message = Object.assign({ role: 'assistant' }, ...deltas);
    return rawJson(reply([{ index: 0, message, ...end }], more));
  }
  const chunks = [{ role: 'assistant' }, ...deltas].map((delta) => reply([{ index: 0, delta }]));
  const last = reply([{ index: 0, delta: {}, ...end }]);
  return rawEvents([...chunks, last, reply([], more)], 'data: [DONE]\n\n');
}
