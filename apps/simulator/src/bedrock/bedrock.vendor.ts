// Paths and errors: https://www.npmjs.com/package/@aws-sdk/client-bedrock-runtime
// Embeddings: https://docs.aws.amazon.com/bedrock/latest/userguide/model-parameters.html
import { z } from 'zod';
import { claudeAt } from '../anthropic/at-cloud.js';
import { modelOf } from '../anthropic/messages.rules.js';
import { promptOfInputs } from '../prompt.js';
import { readShape, refuseIf } from '../rules.js';
import { embeddingOf } from '../samples.js';
import { byModelInPath, type Endpoint, type Vendor } from '../vendor.js';
import { converseEndpoint } from './converse.endpoint.js';
import { sendAsEventStream } from './event-stream.js';

const invalid = 'ValidationException';

const titanRequest = z.strictObject({
  inputText: z.string().min(1),
  dimensions: z.literal([256, 512, 1024]).optional(),
});
const cohereRequest = z.looseObject({
  texts: z.array(z.string()).min(1).max(96),
  input_type: z.string(),
  output_dimension: z.int().optional(),
});

const titan =
  (model: string): Endpoint =>
  ({ body }) => {
    const { inputText, dimensions } = readShape(titanRequest, body);
    return {
      prompt: promptOfInputs(model, [inputText]),
      whole: ({ usage }) => ({
        embedding: [...embeddingOf(inputText, dimensions)],
        inputTextTokenCount: usage.input,
      }),
    };
  };

const cohere =
  (model: string): Endpoint =>
  ({ body }) => {
    const { texts, output_dimension: dimensions } = readShape(cohereRequest, body);
    return {
      prompt: promptOfInputs(model, texts),
      whole: () => ({
        embeddings: { float: texts.map((text) => [...embeddingOf(text, dimensions)]) },
      }),
    };
  };

/** An id that is no maker's, such as an ARN, is taken for Claude's. */
const claude = (stream: boolean) => (id: string) =>
  claudeAt({
    version: 'bedrock-2023-05-31',
    model: id.replace(/^.*anthropic\.|-v\d(?::\d)?$/g, ''),
    stream,
    restyle: (frames) => sendAsEventStream(frames, true),
    check({ model, tools = [], output_config: config }) {
      const { generation } = modelOf(model);
      // https://github.com/anthropics/claude-code/issues/1466
      refuseIf(
        id.startsWith('anthropic.') && generation >= 4,
        `Invocation of model ID ${id} with on-demand throughput isn't supported.`,
      );
      if (generation < 4.7) return;
      // https://github.com/vercel/ai/issues/19988
      refuseIf(config?.format, 'output_config.format: Extra inputs are not permitted');
      refuseIf(
        tools.some((tool) => 'strict' in tool),
        'tools.0.custom.strict: Extra inputs are not permitted',
      );
    },
  });

export const bedrock: Vendor = {
  basePath: '',
  endpoints: byModelInPath([
    [/^\/model\/([^/]+)\/converse$/, (id) => converseEndpoint(id, false)],
    [/^\/model\/([^/]+)\/converse-stream$/, (id) => converseEndpoint(id, true)],
    [/^\/model\/([^/]*titan-embed[^/]*)\/invoke$/, titan],
    [/^\/model\/([^/]*cohere\.embed[^/]*)\/invoke$/, cohere],
    [/^\/model\/([^/]+)\/invoke$/, claude(false)],
    [/^\/model\/([^/]+)\/invoke-with-response-stream$/, claude(true)],
  ]),
  errorBody: ({ message }) => ({ message }),
  errorHeaders: ({ type = invalid }) => ({
    'x-amzn-errortype': `${type}:http://internal.amazon.com/coral/com.amazon.bedrock/`,
  }),
  failures: {
    bad_request: { status: 400, type: invalid, message: 'Malformed input request.' },
    rate_limit: {
      status: 429,
      type: 'ThrottlingException',
      message: 'Too many requests, please wait before trying again.',
    },
    server_error: {
      status: 500,
      type: 'InternalServerException',
      message: 'The system encountered an unexpected error.',
    },
    overloaded: {
      status: 503,
      type: 'ServiceUnavailableException',
      message: 'Bedrock is unable to process your request.',
    },
    context_too_long: {
      status: 400,
      type: invalid,
      message:
        'The model returned the following errors: Input Tokens Exceeded: Number of input tokens exceeds maximum length.',
    },
    out_of_credit: {
      status: 403,
      type: 'AccessDeniedException',
      message: 'Model access is denied due to INVALID_PAYMENT_INSTRUMENT.',
    },
    wrong_key: {
      status: 403,
      type: 'UnrecognizedClientException',
      message: 'The security token included in the request is invalid.',
    },
    model_not_found: {
      status: 400,
      type: invalid,
      message: 'The provided model identifier is invalid.',
    },
  },
};
