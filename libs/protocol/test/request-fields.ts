// The fields of each SDK's request types. `shaping` has a value for each that shapes the answer or its
// price. `inert` are the others, and those that `base` and the smallest request are made of.
const schema = { type: 'object', properties: {}, additionalProperties: false };
const format = { type: 'json_schema', name: 'a', schema };

const OPENAI = 'openai/src/resources';
const MESSAGES = '@anthropic-ai/sdk/src/resources/beta/messages/messages';

const COMMON = {
  moderation: { model: 'omni-moderation-latest' },
  parallel_tool_calls: false,
  prompt_cache_options: { ttl: '12h' },
  prompt_cache_retention: '24h',
  service_tier: 'priority',
  stream: true,
  temperature: 0.5,
  tool_choice: 'required',
  top_logprobs: 2,
  top_p: 0.5,
};
const COMMON_INERT = 'model metadata prompt_cache_key safety_identifier store stream_options user';

export const FIELDS = {
  chat: {
    types: [
      ['', `${OPENAI}/chat/completions/completions`, 'ChatCompletionCreateParamsBase'],
      ['messages.', `${OPENAI}/chat/completions/completions`, 'ChatCompletionUserMessageParam'],
      ['tools.function.', `${OPENAI}/shared`, 'FunctionDefinition'],
    ],
    base: {
      messages: [{ role: 'user', content: 'hi' }],
      tools: [{ type: 'function', function: { name: 'f', parameters: schema } }],
    },
    shaping: {
      ...COMMON,
      audio: { voice: 'alloy', format: 'wav' },
      frequency_penalty: 1,
      function_call: 'none',
      functions: [{ name: 'g' }],
      logit_bias: { 1: 1 },
      logprobs: true,
      max_completion_tokens: 100,
      max_tokens: 200,
      modalities: ['text', 'audio'],
      n: 2,
      prediction: { type: 'content', content: 'a' },
      presence_penalty: 1,
      reasoning_effort: 'low',
      response_format: { type: 'json_schema', json_schema: format },
      seed: 1,
      stop: ['a'],
      verbosity: 'low',
      web_search_options: {},
      'messages.name': 'ann',
      'tools.function.description': 'Does it.',
      'tools.function.strict': true,
    },
    inert:
      `${COMMON_INERT} messages.role messages.content tools.function.name tools.function.parameters`.split(
        ' ',
      ),
  },

  responses: {
    types: [
      ['', `${OPENAI}/responses/responses`, 'ResponseCreateParamsBase'],
      ['reasoning.', `${OPENAI}/shared`, 'Reasoning'],
      ['text.', `${OPENAI}/responses/responses`, 'ResponseTextConfig'],
      ['tools.', `${OPENAI}/responses/responses`, 'FunctionTool'],
    ],
    base: { tools: [{ type: 'function', name: 'f', parameters: schema }] },
    shaping: {
      ...COMMON,
      access_programs: { cyber: 'standard' },
      background_options: {},
      context_management: [{ type: 'compaction' }],
      conversation: 'conv_1',
      image: { detail: 'low' },
      include: ['message.output_text.logprobs'],
      instructions: 'Be brief.',
      max_output_tokens: 100,
      max_tool_calls: 1,
      previous_response_id: 'resp_1',
      prompt: { id: 'pmpt_1' },
      storage_routing: {},
      truncation: 'auto',
      'reasoning.context': 'all_turns',
      'reasoning.effort': 'low',
      'reasoning.experimental': {},
      'reasoning.generate_summary': 'auto',
      'reasoning.mode': 'pro',
      'reasoning.summary': 'auto',
      'text.format': format,
      'text.verbosity': 'low',
      'tools.allowed_callers': ['programmatic'],
      'tools.async': true,
      'tools.description': 'Does it.',
      'tools.output_schema': schema,
      'tools.strict': true,
    },
    // `background` is refused, and a deferred tool is offered unless the request has a search for it.
    inert:
      `${COMMON_INERT} input background tools.name tools.type tools.parameters tools.defer_loading`.split(
        ' ',
      ),
  },

  anthropic: {
    types: [
      ['', MESSAGES, 'MessageCreateParamsBase'],
      ['output_config.', MESSAGES, 'BetaOutputConfig'],
      ['tools.', MESSAGES, 'BetaTool'],
    ],
    base: { max_tokens: 4096, tools: [{ name: 'f', input_schema: schema }] },
    shaping: {
      billing_policy: { bill_to: 'user_profile' },
      compaction: { type: 'summarize' },
      container: 'container_1',
      context_management: { edits: [{ type: 'clear_tool_uses_20250919' }] },
      fallback_credit_token: 'token',
      fallbacks: 'default',
      inference_geo: 'us',
      max_tokens: 2000,
      mcp_servers: [{ type: 'url', name: 'a', url: 'https://example.com' }],
      output_format: format,
      resumption: { type: 'enabled' },
      server_timeout_minutes: 15,
      speed: 'fast',
      stop_sequences: ['a'],
      stream: true,
      system: 'Be brief.',
      thinking: { type: 'adaptive' },
      thread: { type: 'create' },
      tool_choice: { type: 'any' },
      'output_config.effort': 'low',
      'output_config.format': format,
      'output_config.task_budget': { type: 'tokens', total: 20_000 },
      'tools.allowed_callers': ['code_execution_20260120'],
      'tools.defer_loading': true,
      'tools.description': 'Does it.',
      'tools.input_examples': [{}],
      'tools.strict': true,
    },
    // The SDK sends the first three as headers. Other vendors cache unasked, and have no committed capacity.
    inert: [
      ...[
        'betas',
        'user_profile_id',
        'workspace_id',
        'cache_control',
        'tools.cache_control',
        'service_tier',
      ],
      ...['model', 'messages', 'metadata', 'diagnostics'],
      ...['tools.name', 'tools.type', 'tools.input_schema', 'tools.eager_input_streaming'],
    ],
  },
};
