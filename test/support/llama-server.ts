// A real llama.cpp server with a model that knows one job: it looks up order 42, and then says that it has shipped.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureTool } from '../../scripts/tools.js';
import { tempDir } from './cleanup.js';
import { freePort } from './ports.js';
import { startProcess } from './process.js';
import { tinyLlama, TOKEN_TYPES } from './tiny-llama.js';

export const CONTEXT_TOKENS = 2048;

/** The model reads only the last token, and each of these is followed by the next. */
const CHAINS = [
  [
    '<|call|>',
    '<tool_call>\n',
    '{"name":▁"order_status",▁"arguments":▁{"orderId":',
    '▁"42"}}',
    '\n</tool_call>',
    '</s>',
  ],
  ['<|say|>', 'Order▁42', '▁shipped.', '</s>'],
];
const LINKS = CHAINS.flatMap((chain) => chain.slice(1).map((next, index) => [chain[index], next]));

/** It has Qwen's form for calls, and Qwen's rule on system messages. Its last token picks the chain. */
const TEMPLATE = `{%- if tools %}Tools: {{ tools | tojson }}\n{% endif %}
{%- for message in messages %}
{%- if message.role == 'system' and not loop.first %}{{ raise_exception('System message must be at the beginning.') }}{% endif %}
{%- if message.role == 'assistant' %}<|call|>{% else %}[{{ message.role }}]{% endif %}{{ message.content or '' }}
{%- for call in message.tool_calls or [] %}<tool_call>\n{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}\n</tool_call>{% endfor %}</s>
{%- endfor %}
{%- if add_generation_prompt %}<|call|>{% if messages[-1].role == 'tool' or not tools %}<|say|>{% endif %}{% endif %}`;

export async function startLlamaServer(): Promise<string> {
  const [model, template] = ['model.gguf', 'template.jinja'].map((name) => join(tempDir(), name));
  const weights = tinyLlama({
    tokens: LINKS.map(([text]) => ({
      text,
      type: text.startsWith('<|') ? TOKEN_TYPES.control : TOKEN_TYPES.normal,
    })),
    contextLength: CONTEXT_TOKENS,
    // Each link has a dimension of its own.
    embed: (token, _, column) => (LINKS[column]?.[0] === token ? 50 : 0.01),
    score: (token, _, column) => (LINKS[column]?.[1] === token ? 20 : 0),
  });
  writeFileSync(model, weights);
  writeFileSync(template, TEMPLATE);

  const port = String(await freePort());
  const server = startProcess(
    await ensureTool('llama-server'),
    [
      ...['--model', model, '--chat-template-file', template, '--jinja', '--offline'],
      ...['--host', '127.0.0.1', '--port', port, '--threads', '1', '--parallel', '1'],
    ],
    { env: { HOME: tempDir() } },
  );
  const url = `http://127.0.0.1:${port}`;
  await server.until(async () => (await fetch(`${url}/health`)).ok);
  return url;
}
