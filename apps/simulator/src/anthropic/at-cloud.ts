// Claude as a cloud sells it: https://www.npmjs.com/package/@anthropic-ai/bedrock-sdk, and its twin vertex-sdk
import { z } from 'zod';
import type { Frames } from '../frames.js';
import { readShape, refuseIf } from '../rules.js';
import type { Endpoint } from '../vendor.js';
import { countTokensEndpoint, messagesEndpoint } from './messages.endpoint.js';
import { type MessagesRequest, messagesRequest } from './messages.request.js';
import { OLD_VERSION } from './messages.rules.js';

/** https://github.com/BerriAI/litellm/issues/19652 */
const OWN_API_BETAS =
  /^(?:advanced-tool-use|files-api|mcp-client|oauth|prompt-caching-scope|redact-thinking)/;
const OWN_API_MEMBERS = ['service_tier', 'speed', 'inference_geo', 'container', 'mcp_servers'];

const cloudBody = z.looseObject({
  anthropic_version: z.string(),
  anthropic_beta: z.array(z.string()).optional(),
});

interface Cloud {
  /** Its name for Anthropic's older version. The newer one has the same name everywhere. */
  readonly version: string;
  /** Unset for a count of tokens, whose body names the model. */
  readonly model?: string;
  /** Set where the path says it, and the body may not. */
  readonly stream?: boolean;
  readonly check?: (request: MessagesRequest) => void;
  readonly restyle: (frames: Frames) => void;
}

export const claudeAt =
  (cloud: Cloud): Endpoint =>
  (call) => {
    const {
      anthropic_version: version,
      anthropic_beta,
      ...given
    } = readShape(cloudBody, call.body);
    const betas = anthropic_beta ?? call.headers['anthropic-beta']?.toString().split(',');
    const model = (cloud.model && call.behaviour.deploymentOf) ?? cloud.model ?? given.model;
    const body = { ...given, model, ...(cloud.stream && { stream: true }) };
    const headers = {
      'anthropic-version': version === cloud.version ? OLD_VERSION : version,
      ...(betas && { 'anthropic-beta': betas.join() }),
    };
    const parsed = (cloud.model ? messagesEndpoint : countTokensEndpoint)({
      ...call,
      body,
      headers,
    });
    const { stream } = parsed;
    const inPath = [cloud.model && 'model', cloud.stream !== undefined && 'stream'];
    return {
      ...parsed,
      check() {
        refuseIf(version === OLD_VERSION, `anthropic_version: must be ${cloud.version}`);
        refuseIf(
          betas?.some((beta) => OWN_API_BETAS.test(beta.trim())),
          'invalid beta flag',
        );
        for (const name of Object.keys(given)) {
          refuseIf(
            [...inPath, ...OWN_API_MEMBERS].includes(name),
            `${name}: Extra inputs are not permitted`,
          );
        }
        const request = readShape(messagesRequest, body);
        refuseIf(
          request.messages.some(({ content }) =>
            content.some(({ source }) => source?.type === 'url'),
          ),
          'URL sources are not supported',
        );
        cloud.check?.(request);
        parsed.check?.();
      },
      stream:
        stream &&
        ((answer) => {
          const frames = stream(answer);
          cloud.restyle(frames);
          return frames;
        }),
    };
  };
