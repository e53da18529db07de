// What a server that copies OpenAI's API has in common with it. Other vendors build on this.
import * as errors from 'openai/error';
import { chatDialect, responsesDialect, type Endpoint } from '#protocol';
import type { Account, ErrorKind, ProviderError, QuotaHeaders, Vendor } from '../../vendor.js';
import { commonKindOf } from '../common-errors.js';
import { keyedAccount } from '../keyed-account.js';
import { kindByStatus } from '../typed-errors.js';

const NO_CREDIT =
  /^(insufficient_quota|credit_balance_exhausted|billing_\w+|\w+_(spend|usage)_limit_exceeded)$/;
const FILTERED =
  /^(content_filter|content_policy_violation|invalid_prompt|moderation_blocked|\w+_policy)$/;
/** https://github.com/songquanpeng/one-api/issues/1764 */
const DISABLED =
  /^(account_deactivated|access_terminated|organization_restricted|unsupported_country_region_territory)$/;
/** Sent as a 400: https://github.com/openai/codex/issues/1352, https://github.com/google/timesketch/pull/3703 */
const BAD_KEY = /^(Incorrect( |%20)API\2key\2provided|API key (not valid|expired))/;
const NO_MODEL = /^(model_not_found|DeploymentNotFound)$/;
/** https://github.com/HunorLaczko/ha-groq-cloud-api/issues/27, https://github.com/can1357/oh-my-pi/issues/9569 */
const OVER_LIMIT_ALONE =
  /^(Request too large for|This request requires (more credits|at least \$)|Prompt tokens limit exceeded)/;
/** https://github.com/BerriAI/litellm/pull/34569 */
const TOOLS_NEED_RESPONSES = /^Function tools\b.{0,200}\buse \/v1\/responses/;
/** Gemini's finish reason, as its Chat Completions endpoint and routers give it. */
const MALFORMED_CALL = /\bmalformed_function_call$/i;
/** The model's chat template refuses the messages, which https://github.com/ggml-org/llama.cpp reports as a 500. */
const TEMPLATE_REFUSES = /\bJinja Exception: /;

export const COMPATIBLE_PATHS = {
  chat: '/chat/completions',
  responses: '/responses',
  embeddings: '/embeddings',
  completions: '/completions',
  images: '/images/generations',
  image_edits: '/images/edits',
  moderation: '/moderations',
  rerank: '/rerank',
  speech: '/audio/speech',
  transcription: '/audio/transcriptions',
};

export function compatibleAccount(
  apiKey: string | undefined,
  baseUrl: string,
  paths: Partial<Record<Endpoint, string>>,
): Account {
  return {
    ...keyedAccount({ apiKey, baseUrl, paths }),
    async listModels() {
      const { OpenAI } = await import('openai');
      // What is left unset, the SDK would take from the environment, which is another provider's.
      const unset = { organization: null, project: null, adminAPIKey: null };
      const client = new OpenAI({
        ...unset,
        apiKey: apiKey ?? 'none',
        baseURL: baseUrl,
        maxRetries: 0,
      });
      return (await client.models.list()).data.map(({ id }) => id);
    },
  };
}

interface Description extends Partial<Vendor> {
  readonly baseUrl: string;
  /** Those that it has beside Chat Completions. Responses is called only for a model with that `api`. */
  readonly endpoints: readonly Exclude<keyof typeof COMPATIBLE_PATHS, 'chat'>[];
  /** Its own words for errors, which are tried on the code and on the message. */
  readonly errors?: readonly (readonly [RegExp, ErrorKind])[];
}

/** A vendor that differs from OpenAI's Chat Completions in data alone. */
export function compatibleVendor(description: Description): Vendor {
  const { baseUrl: ownUrl, endpoints, errors: ownErrors = [], ...rules } = description;
  const paths = Object.fromEntries(
    (['chat', ...endpoints] as const).map((endpoint) => [endpoint, COMPATIBLE_PATHS[endpoint]]),
  );
  return {
    needsApiKey: true,
    isCompatible: true,
    apis: endpoints.includes('responses') ? ['chat', 'responses'] : undefined,
    quotas: COMPATIBLE_QUOTAS,
    connect: ({ apiKey, baseUrl = ownUrl }) => compatibleAccount(apiKey, baseUrl, paths),
    dialectFor: ({ api }) => (api === 'responses' ? responsesDialect : chatDialect),
    classify: (error) =>
      ownErrors.find(([words]) => words.test(error.code) || words.test(error.message))?.[1] ??
      classifyCompatible(error),
    ...rules,
  };
}

export const COMPATIBLE_QUOTAS: readonly QuotaHeaders[] = [
  'requests',
  'tokens',
  'project-tokens',
].map((quota) => ({
  limit: `x-ratelimit-limit-${quota}`,
  remaining: `x-ratelimit-remaining-${quota}`,
  reset: `x-ratelimit-reset-${quota}`,
}));

export function classifyCompatible(error: ProviderError): ErrorKind {
  const { status, type, code, message } = error;
  if (OVER_LIMIT_ALONE.test(message)) return 'over_limit_alone';
  if (NO_CREDIT.test(code) || NO_CREDIT.test(type)) return 'no_credit';
  if (DISABLED.test(code) || DISABLED.test(type)) return 'account_disabled';
  if (code === 'invalid_api_key' || BAD_KEY.test(message)) return 'bad_key';
  if (NO_MODEL.test(code)) return 'no_such_model';
  if (code === 'context_length_exceeded') return 'context_length';
  const common = commonKindOf(error);
  if (common) return common;
  if (FILTERED.test(code)) return 'content_filter';
  if (MALFORMED_CALL.test(code)) return 'bad_output';
  if (TEMPLATE_REFUSES.test(message)) return 'bad_request';
  if (code === 'rate_limit_exceeded') return status === 413 ? 'over_limit_alone' : 'rate_limit';
  const kind = kindByStatus(errors, status);
  return kind === 'bad_request' && TOOLS_NEED_RESPONSES.test(message)
    ? 'tools_need_responses'
    : kind;
}
