// Finds what a request's ids refer to, and with that which models can take it.
import { storesResponses, type Route } from '#config';
import {
  GatewayError,
  invalidRequest,
  type ChatRequest,
  type Exchange,
  type StoredReferences,
} from '#core';
import {
  isMadeUpId,
  NO_ISSUER,
  resolveInput,
  sizeOfStored,
  withInput,
  type IssuedItem,
} from '#protocol';
import type { StoredRecord } from './records.js';
import { unreachable, type ResponseReader } from './response-reader.js';

/** Each is a read from Redis. An agent's turn adds two. */
const MOST_REFERENCES = 4000;
/** Should older ones be another account's, the provider's refusal leads to a call without them. */
const MOST_ISSUERS_ASKED = 500;

/** The request's state is of the kind that the gateway can stand in for. */
const RECALLABLE = /^(?:previous_response_id|item_reference)$/;

/** Encrypted items can then reach an account that cannot read them. */
export function hasSeveralIssuers({ candidates }: Route): boolean {
  const storing = candidates.filter(({ model }) => storesResponses(model));
  return storing.some(({ model }) => model.provider !== storing[0]?.model.provider);
}

export function idsToLookUp(
  { previous, referenced, issued }: StoredReferences,
  route: Route,
): string[] {
  if (referenced.length > MOST_REFERENCES) {
    throw invalidRequest(`\`input\` refers to more than ${MOST_REFERENCES} stored items.`, 'input');
  }
  const asksEncrypted = issued.length > 0 && hasSeveralIssuers(route);
  const uncertain = issued.filter(
    ({ isEncrypted }) => route.storeResponses && (asksEncrypted || !isEncrypted),
  );
  const issuedIds = uncertain.slice(-MOST_ISSUERS_ASKED).map(({ id }) => id);
  return [...(previous === undefined ? [] : [previous]), ...referenced, ...issuedIds];
}

/** Sets the exchange's `recalled` and its plan. Gives the request's whole input, if all of that is known. */
export async function recall(
  exchange: Exchange,
  request: ChatRequest,
  { previous, referenced, needed }: StoredReferences,
  records: ReadonlyMap<string, StoredRecord>,
  reader: ResponseReader,
): Promise<IssuedItem[] | undefined> {
  const paramOf = (id: string) => (id === previous ? 'previous_response_id' : 'input');
  const foreign = [previous, ...referenced].find(
    (id) => id !== undefined && reader.foreign.has(id),
  );
  if (foreign !== undefined) throw notStored(paramOf(foreign));

  const record = previous === undefined ? undefined : records.get(previous);
  const earlier = previous === undefined ? [] : record && (await reader.conversationOf(record));
  const missing = [
    ...(previous !== undefined && !earlier ? [previous] : []),
    ...needed.filter((id) => !records.get(id)?.item),
  ];
  for (const id of missing) {
    // Only its issuer can read it. An id that we never saw goes to the first account that may have.
    const issuer = isMadeUpId(id) ? NO_ISSUER : records.get(id)?.issuer;
    if (issuer === undefined) continue;
    exchange.plan = exchange.route.candidates.filter(({ model }) => model.provider.id === issuer);
    if (exchange.plan.length === 0) throw reader.failed ? unreachable() : notStored(paramOf(id));
  }
  if (!earlier || missing.length > 0) return undefined;

  const find = (id: string) => (reader.foreign.has(id) ? { issuer: NO_ISSUER } : records.get(id));
  const items = [...earlier, ...resolveInput(request, find)];
  if (records.size + reader.foreign.size > 0) {
    const issuers = new Set([...records.keys(), ...reader.foreign].map((id) => find(id)?.issuer));
    const added = [...earlier, ...referenced.map((id) => records.get(id)?.item)];
    adopt(exchange, request, items, issuers, added);
  }
  return request.providerState === 'conversation' ? undefined : items;
}

function adopt(
  exchange: Exchange,
  request: ChatRequest,
  items: readonly IssuedItem[],
  issuers: ReadonlySet<string | undefined>,
  added: readonly unknown[],
): void {
  const { route, preferred } = exchange;
  const providers = route.candidates.map(({ model }) => model.provider);
  const inlined = new Map<string, ChatRequest>();
  exchange.recalled = {
    size: sizeOfStored(added),
    issuer: issuers.size === 1 ? providers.find(({ id }) => issuers.has(id)) : undefined,
    inlinedFor: ({ id }) => inlined.getOrInsertComputed(id, () => withInput(request, items, id)),
  };
  if (RECALLABLE.test(request.providerState ?? '')) {
    const untied: ChatRequest = { ...request, providerState: undefined };
    exchange.plan = request.operation.planFor(untied, route, preferred);
  }
}

/** The same for another caller's id as for one that has expired. */
function notStored(param: string): GatewayError {
  return new GatewayError(
    'invalid_request',
    `\`${param}\` refers to an answer that is not stored for you. Send the whole conversation in \`input\`.`,
    { param, providerCode: param === 'input' ? undefined : 'previous_response_not_found' },
  );
}
