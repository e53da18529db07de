import { EventSourceParserStream } from 'eventsource-parser/stream';
import { AdminError, messageOf, send } from '../api/client.js';
import type { Tone } from '../tones.js';

export interface Reply {
  readonly tone: Tone;
  readonly title: string;
  readonly notes: readonly string[];
  readonly text: string;
  /** Set once the request has ended, and so has a record. */
  readonly requestId?: string;
}

/** The last event of `/api/chat`, or its error. */
interface Ending {
  readonly model?: string | null;
  readonly degraded?: string | null;
  readonly reason?: string | null;
  readonly notice?: string | null;
  readonly finishReason?: string;
  readonly message?: string;
}

const REASONS = new Map([
  ['circuit_open', 'the first model was skipped by its breaker'],
  ['rate_limited', 'the first model is rate limited'],
  ['timeout', 'the first model timed out'],
  ['api_error', 'the first model failed'],
  ['context_length', 'the message is too long for the first model'],
  ['unsupported', 'the first model cannot honour the request'],
]);

const CUTS = new Map([
  ['length', 'The answer is not whole: it reached its token cap.'],
  ['content_filter', "The answer is not whole: the provider's content filter stopped it."],
]);

const MAY_BE_BILLED = 'The provider may have got the request, and may bill it.';

/** Calls `show` with the reply each time that more of it has come. */
export async function askPlayground(
  question: object,
  signal: AbortSignal,
  show: (reply: Reply) => void,
): Promise<void> {
  let text = '';
  show({ tone: 'quiet', title: 'Waiting for the answer', notes: [], text });
  try {
    const response = await send('POST', 'playground', question, signal);
    const requestId = response.headers.get('x-request-id') ?? undefined;
    const status = response.headers.get('x-seawall-status') ?? '';
    if (status !== '200') {
      const { message = '' } = (await response.json()) as Ending;
      show({
        tone: 'bad',
        title: `${status < '500' ? 'Refused' : 'Failed'} with ${status}`,
        notes: [message],
        text,
        requestId,
      });
      return;
    }
    const events = response.body
      ?.pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream());
    for await (const { event, data } of events ?? []) {
      if (event === undefined) {
        text += (JSON.parse(data) as { delta: string }).delta;
        show({ tone: 'quiet', title: 'Answering', notes: [], text });
        continue;
      }
      show({ ...explain(event, JSON.parse(data) as Ending), text, requestId });
      return;
    }
    throw new Error('The stream ended early.');
  } catch (error) {
    show({ ...explainLoss(error, signal, text), text });
  }
}

function explain(
  event: string,
  { model, degraded, reason, notice, finishReason = '', message = '' }: Ending,
) {
  if (event === 'error') {
    return { tone: 'bad', title: 'The answer broke off', notes: [message] } as const;
  }
  if (degraded === 'static') {
    return {
      tone: 'warn',
      title: 'Static answer',
      notes: ['No model of the route could answer.'],
    } as const;
  }
  const cut = CUTS.get(finishReason);
  const notes = [
    cut,
    degraded === 'stale' &&
      'No model of the route could answer, so an expired cache entry stood in.',
    degraded === 'fallback' &&
      `A fallback: ${REASONS.get(reason ?? '') ?? 'the first model could not answer'}.`,
    notice,
  ].filter((note) => typeof note === 'string');
  const tone: Tone = (cut ?? degraded) ? 'warn' : 'good';
  return { tone, title: `Answered by ${model ?? ''}`, notes };
}

/** Only a refusal by the ops port shows that nothing was sent. */
function explainLoss(error: unknown, signal: AbortSignal, text: string): Omit<Reply, 'text'> {
  if (signal.aborted) return { tone: 'quiet', title: 'Stopped', notes: [MAY_BE_BILLED] };
  if (error instanceof AdminError && (error.status ?? 500) < 500) {
    return { tone: 'bad', title: 'Not sent', notes: [messageOf(error)] };
  }
  const title = text === '' ? 'No answer arrived' : 'The answer broke off';
  return { tone: 'bad', title, notes: ['The connection to the gateway was lost.', MAY_BE_BILLED] };
}
