import { readEvents, streamedText } from './sse.js';

/** A chat completion, streamed or not, as the few things that a test asks about. */
export async function readReply(response: Response) {
  const seawall = (name: string) => response.headers.get(`x-seawall-${name}`) ?? undefined;
  const head = {
    status: response.status,
    model: seawall('model'),
    reason: seawall('fallback-reason'),
    degraded: seawall('degraded'),
    cache: seawall('cache'),
    attempts: Number(seawall('attempts')),
  };
  if (!response.headers.get('content-type').startsWith('text/event-stream')) {
    const { choices, error, usage } = await response.json();
    const [choice] = choices ?? [];
    return {
      ...head,
      text: choice?.message.content,
      finish: choice?.finish_reason,
      error,
      usage,
      events: [],
    };
  }
  const events = await readEvents(response);
  const last = (pick) => events.map(({ data }) => pick(data)).findLast(Boolean);
  return {
    ...head,
    events,
    text: streamedText(events),
    finish: last((data) => data.choices?.[0]?.finish_reason),
    error: last((data) => data.error),
    usage: last((data) => data.usage),
  };
}

export const helloFrom = (provider: string) => `Hello from the simulated provider ${provider}.`;

export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));
