// `npm run demo`: an agent's tool loop, through a real gateway, while its first provider fails.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import OpenAI from 'openai';
import { startSimulator } from '#simulator';

const job = [
  { text: 'I will read the note.', call: { name: 'read', arguments: { path: 'note.txt' } } },
  { text: 'I will mend the typo.', call: { name: 'edit', arguments: { path: 'note.txt' } } },
  { text: 'The typo is fixed.' },
];
const OUTAGE = {
  'OpenAI is well': {},
  'OpenAI breaks off in a tool call': { fault: 'cut', inside: 'tool_call' },
  'OpenAI is down': { fault: 'overloaded' },
};

async function startGateway(env) {
  const main = join(import.meta.dirname, '../../dist/apps/gateway/src/main.js');
  const config = join(import.meta.dirname, 'seawall.yaml');
  const args = [main, 'dev', '--config', config, '--port', '0', '--ops-port', '0'];
  const gateway = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  process.on('exit', () => gateway.kill());
  for await (const line of createInterface({ input: gateway.stdout })) {
    const url = /listening on (\S+),/.exec(line)?.[1];
    if (url) return url;
  }
  throw new Error('The gateway did not start.');
}

const simulator = await startSimulator();
simulator.script('anthropic', { job });
const url = await startGateway({
  OPENAI_URL: simulator.baseUrl('openai'),
  ANTHROPIC_URL: simulator.baseUrl('anthropic'),
});

// The agent makes no retry, and knows nothing of Anthropic.
const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: 'any', maxRetries: 0 });
const tools = ['read', 'edit'].map((name) => ({ type: 'function', function: { name } }));
const messages = [{ role: 'user', content: 'Fix the typo in note.txt.' }];

const printRow = (state, model, answer) =>
  console.log(state.padEnd(34) + model.padEnd(13) + answer);

printRow('While', 'Finished by', 'The agent gets');
for (const [state, fault] of Object.entries(OUTAGE)) {
  simulator.script('openai', { job, ...fault });
  const earlierCalls = simulator.calls('anthropic').length;
  const message = await client.chat.completions
    .stream({ model: 'default', messages, tools })
    .finalMessage();
  const calls = message.tool_calls ?? [];
  messages.push(
    message,
    ...calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: 'Done.' })),
  );

  const by = simulator.calls('anthropic').length > earlierCalls ? 'Claude' : 'GPT';
  const said = [
    message.content,
    ...calls.map((call) => `${call.function.name}(${call.function.arguments})`),
  ];
  printRow(state, by, said.join(' '));
}
process.exit();
