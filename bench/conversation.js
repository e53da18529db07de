// Prompts that are irregular, as real ones are. A repeated sentence would flatter a scanner, whose
// every branch the CPU could then predict.

const PROSE = 'the a tide of harbour to rises and “spring” wall in gauge is we sluice it’s at moon';
const CODE =
  'const "port" = (level) => {\n  return };\n \t\'gauge\' \\d+ if [0], // "high water"\n';
const CHINESE = '潮 水 港口 海堤 上涨 的 了 在 闸门 月亮 ， 。 我们 水位 记录 “大潮” \n';

const tool = (name) => ({
  type: 'function',
  function: {
    name,
    description: 'Reads a gauge of the harbour, and tells its level. '.repeat(12),
    parameters: {
      type: 'object',
      properties: { port: { type: 'string' }, hours: { type: 'integer' } },
      required: ['port'],
    },
  },
});

/** The same numbers on every run, from 0 up to `below`. */
function dice() {
  let state = 1;
  return (below) => (state = (state * 48_271) % 2_147_483_647) % below;
}

function textOf(vocabulary, bytes, roll, gap = ' ') {
  const words = vocabulary.split(' ');
  let text = '';
  for (let left = bytes; left > 0;) {
    const word = words[roll(words.length)] + gap;
    text += word;
    left -= Buffer.byteLength(word);
  }
  return text;
}

export const chinese = (bytes) => textOf(CHINESE, bytes, dice(), '');

/** An agent's work so far, in Chat Completions: its tools, and rounds of remarks, calls and results. */
export function agentConversation(bytes, toolCount = 10) {
  const roll = dice();
  const tools = Array.from({ length: toolCount }, (_, index) => tool(`gauge_${index}`));
  const messages = [{ role: 'system', content: textOf(PROSE, 6000, roll) }];
  for (let round = 0; Buffer.byteLength(JSON.stringify([tools, messages])) < bytes; round++) {
    const id = `call_${round}`;
    const called = { name: `gauge_${roll(10)}`, arguments: `{"port":"Hull","hours":${roll(99)}}` };
    if (round % 5 === 0) messages.push({ role: 'user', content: textOf(PROSE, roll(600), roll) });
    messages.push(
      {
        role: 'assistant',
        content: textOf(PROSE, 20 + roll(400), roll),
        tool_calls: [{ id, type: 'function', function: called }],
      },
      { role: 'tool', tool_call_id: id, content: textOf(CODE, 50 * 2 ** roll(9), roll) },
    );
  }
  return { tools, messages };
}
