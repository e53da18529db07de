// Claude at Bedrock and Vertex: https://www.npmjs.com/package/@anthropic-ai/bedrock-sdk, and its twin vertex-sdk
import type { Message } from '#core';
import { InvokeReader } from '../bedrock/event-stream.js';
import { asList, isList, revise, without } from '../json/json-values.js';
import type { CallDraft } from '../provider/call-draft.js';
import type { CloudQuirks } from '../provider/quirks.js';
import { CALLERS_BODY } from '../provider/refusable.js';
import { unsupported } from '../provider/unsupported.js';

/** These mean something only at Anthropic's own API. */
const OWN_API_MEMBERS = ['service_tier', 'speed', 'diagnostics', 'fallbacks', 'mcp_servers'];
const OWN_API_FEATURES = ['inference_geo', 'billing_policy', 'container', 'thread'];
const UNKNOWN_TO_CLOUD =
  /Extra inputs are not permitted|Input tag|Unexpected (?:role|value)|\bbeta\b|not supported/i;

/** Changes a call that was written for Anthropic, and gives what differs in the way that it is made. */
export function fitToCloud(call: CallDraft, cloud: CloudQuirks) {
  const { members, request, original } = call;
  const feature = request.nativeFeatures.find((name) => OWN_API_FEATURES.includes(name));
  if (feature ?? request.providerState) throw unsupported(feature ?? 'files by id');
  if (request.messages.some(hasFileByUrl)) throw unsupported('files by URL');
  if (cloud.refusesSchemas?.test(call.model.base)) removeSchemas(call);
  for (const name of OWN_API_MEMBERS) {
    if (original?.value[name] === undefined) continue;
    members[name] = undefined;
    call.drop(name);
  }

  const asked = call.clientHeaders?.['anthropic-beta']?.split(',').map((beta) => beta.trim()) ?? [];
  const betas = asked.filter((beta) => cloud.betas.test(beta));
  if (betas.length < asked.length) call.drop('anthropic-beta');
  members.anthropic_version = cloud.version;
  const ruleBehind = original && ruleBehindRefusal;
  if (!cloud.isInvoked) {
    return {
      ruleBehind,
      headers: betas.length > 0 ? { 'anthropic-beta': betas.join(',') } : undefined,
    };
  }
  members.stream = undefined;
  members.anthropic_beta = betas.length > 0 ? betas : undefined;
  return { ruleBehind, headers: undefined, Reader: InvokeReader };
}

/** A cloud gets each feature later than Anthropic does, and a translation uses only the oldest. */
function ruleBehindRefusal(reason: string): string | undefined {
  return UNKNOWN_TO_CLOUD.test(reason) ? CALLERS_BODY : undefined;
}

function hasFileByUrl({ parts }: Message): boolean {
  return parts.some((part) => 'source' in part && part.source.type === 'url');
}

function removeSchemas(call: CallDraft): void {
  const { members, original, request } = call;
  if (call.format) throw unsupported('JSON schemas');
  const tools = members.tools ?? original?.value.tools;
  if (!isList(tools) || !request.tools.some(({ strict }) => strict !== undefined)) return;
  members.tools = revise(asList(tools), (tool) => without(tool, 'strict'));
  if (request.tools.some(({ strict }) => strict)) call.drop('strict');
}
