// https://platform.claude.com/docs/en/build-with-claude/thinking
import { textOf } from '../prompt.js';
import { refuseIf } from '../rules.js';
import { sign } from '../signature.js';
import { type Message, type MessagesRequest, turnsOf } from './messages.request.js';

// A signature binds thinking to the model and to all that came before it. What is bound is the
// meaning, so moving a cache mark or spelling text as a block changes nothing. A deferred tool is no part of it.

const opening = ({ model, system, tools = [] }: MessagesRequest): string =>
  sign(
    model,
    textOf(system),
    ...tools.flatMap((tool) => (tool.defer_loading ? [] : (tool.name ?? ''))),
  );

const extended = (history: string, message: Message): string =>
  turnsOf(message).reduce((digest, turn) => sign(digest, JSON.stringify(turn)), history);

export const signThinking = (request: MessagesRequest, thinking: string): string =>
  sign(request.messages.reduce(extended, opening(request)), thinking);

export function checkSignatures(request: MessagesRequest): void {
  const { messages, thinking } = request;
  if (thinking?.block_binding?.prefix_mismatch_behavior === 'drop_block') return;
  if (!messages.some(({ content }) => content.some((block) => block.type === 'thinking'))) return;

  let history = opening(request);
  for (const [index, message] of messages.entries()) {
    for (const block of message.content) {
      refuseIf(
        block.type === 'thinking' && block.signature !== sign(history, block.thinking ?? ''),
        `messages.${index}: Invalid \`signature\` in \`thinking\` block`,
      );
    }
    history = extended(history, message);
  }
}
