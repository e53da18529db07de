// Agents' jobs, each a tool loop of three streamed turns through the official client.
import { setTimeout as sleep } from 'node:timers/promises';
import OpenAI from 'openai';

const STEPS = [
  {
    text: 'First I will read the note, to find where the typo is.',
    call: { name: 'read', arguments: { path: 'note.txt' } },
  },
  {
    text: 'The first word is wrong, so I will mend it right now.',
    call: { name: 'edit', arguments: { path: 'note.txt', text: 'the cat' } },
  },
  { text: 'I have fixed the typo in the note, which now reads well.' },
];
const tools = ['read', 'edit'].map((name) => ({ type: 'function', function: { name } }));

/** So large that a cut call, which is charged by the estimate of its short prompt, hardly shows beside it. */
export const USAGE = { input: 1_000_000, output: 1000 };

/** What every provider does. */
export const AT_WORK = { job: STEPS, usage: USAGE, chunkDelayMs: 20 };

/** Throws unless every turn has its text and its call, each once and whole. */
async function doJob(client) {
  const messages = [{ role: 'user', content: 'Fix the typo.' }];
  for (const { text, call } of STEPS) {
    const message = await client.chat.completions
      .stream({ model: 'default', messages, tools })
      .finalMessage();
    const calls = message.tool_calls ?? [];
    const made = calls.map(({ function: { name, arguments: json } }) => ({
      name,
      arguments: JSON.parse(json),
    }));
    if (
      JSON.stringify([message.content, ...made]) !== JSON.stringify(call ? [text, call] : [text])
    ) {
      throw new Error('A turn was not as the model wrote it.');
    }
    messages.push(
      message,
      ...calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: 'Done.' })),
    );
  }
}

/** As `startTraffic`, with one sample for each job. A retry of the client's own would hide a failure. */
export function startAgents({ url, key, phases: [{ rate, seconds }] }) {
  const baseURL = url.replace('/chat/completions', '');
  const client = new OpenAI({ baseURL, apiKey: key, maxRetries: 0 });
  const startedAt = Date.now();
  const jobs = Array.from({ length: rate * seconds }, async (_, index) => {
    const at = index / rate;
    await sleep(at * 1000);
    const outcome = await doJob(client).then(
      () => 'served',
      (error) => (console.error(`A job failed: ${error.message}`), 'failed'),
    );
    return { phase: 0, at, ms: Date.now() - startedAt - at * 1000, outcome };
  });
  return { startedAt, samples: () => Promise.all(jobs) };
}
