import { expect, it } from '@jest/globals';
import { ConverseParser } from './converse.parser.js';

it.each([
  [['{"path":', '"a.txt"}'], 'tool_calls'],
  [[], 'tool_calls'],
  [['{"path":', '"a.t'], 'length'],
])('a streamed call with the arguments %j ends in %s', (pieces, reason) => {
  const parser = new ConverseParser({ model: { name: 'm' }, choices: 1, isTranslated: true });
  const events = [
    { contentBlockIndex: 0, start: { toolUse: { toolUseId: 'a', name: 'read' } } },
    ...pieces.map((input) => ({ contentBlockIndex: 0, delta: { toolUse: { input } } })),
    { stopReason: 'tool_use' },
  ].flatMap((event) => parser.frame(JSON.stringify(event)).events);
  expect(events.at(-1)).toEqual({ type: 'finish', reason });
});
