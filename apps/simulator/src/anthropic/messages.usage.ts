// A message's usage, by the types in https://www.npmjs.com/package/@anthropic-ai/sdk
import type { Usage } from '../answer.js';
import type { Behaviour } from '../behaviour.js';
import type { MessagesRequest } from './messages.request.js';

/** Anthropic counts cached tokens beside `input_tokens`, not inside it. */
export const tokenUsage = ({ input, cached, cacheWrite, output, reasoning }: Usage) => ({
  input_tokens: Math.max(0, input - cached - cacheWrite),
  cache_creation_input_tokens: cacheWrite,
  cache_read_input_tokens: cached,
  output_tokens: output,
  output_tokens_details: reasoning > 0 ? { thinking_tokens: reasoning } : undefined,
});

export function finalUsage(usage: Usage, request: MessagesRequest, behaviour: Behaviour): object {
  const { compaction, searches = 0 } = behaviour;
  const tokens = tokenUsage(usage);
  const search = request.tools?.find(({ type }) => type?.startsWith('web_search'));
  const forAnHour = usage.cacheWrite > 0 && JSON.stringify(request).includes('"ttl":"1h"');
  const compacts =
    compaction && JSON.stringify(request.context_management ?? {}).includes('"compact_');
  return {
    ...tokens,
    ...(forAnHour && {
      cache_creation: { ephemeral_1h_input_tokens: usage.cacheWrite, ephemeral_5m_input_tokens: 0 },
    }),
    ...(search && {
      server_tool_use: {
        web_search_requests: Math.min(searches, Number(search.max_uses ?? Infinity)),
      },
    }),
    // The top-level counts leave the compaction out: https://github.com/BerriAI/litellm/issues/27060
    ...(compacts && {
      iterations: [
        {
          type: 'compaction',
          input_tokens: compaction.input,
          cache_creation_input_tokens: compaction.cacheWrite,
          output_tokens: compaction.output,
        },
        { type: 'message', ...tokens },
      ],
    }),
  };
}
