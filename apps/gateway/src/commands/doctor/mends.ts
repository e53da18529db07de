// What to do about a failed call.
import { likelyMeant, type Model } from '#config';
import type { Failure, Providers } from '#providers';

/** By the start of a failure's cause, which is in the gateway's own fixed words. */
const MENDS: readonly [RegExp, string][] = [
  [
    /^bad key/,
    'The provider refuses the key or the credentials. Check apiKey, and that it is for this address or region.',
  ],
  [/^no credit/, 'The account is out of credit, or over its spending limit. Top it up.'],
  [
    /^account disabled/,
    "The account, its billing or this API is turned off. See the provider's console.",
  ],
  [/^forbidden/, 'The account may not use this model. Grant it access, or check the region.'],
  [
    /^(?:rate|daily) limit/,
    'The account is at its rate limit. Try again later, or ask for a higher one.',
  ],
  [
    /could not be authorized/,
    "The cloud's library found no credentials, or could not refresh them. Log in, give the pod an identity, or set apiKey.",
  ],
  [
    /^connect|^not found|^unreadable|from a proxy/,
    'Nothing that speaks this API answers there. Check baseUrl, the region and any proxy.',
  ],
  [/^no answer|^overload|^server error/, 'The provider is in trouble. Try again later.'],
];

export async function mendFor(
  failure: Failure,
  model: Model,
  providers: Providers,
): Promise<string> {
  const { cause, refusal } = failure;
  if (!cause.startsWith('no such model')) {
    return (
      MENDS.find(([causes]) => causes.test(cause))?.[1] ??
      refusal?.message ??
      'Leave such requests to another model.'
    );
  }
  const names = (await providers.listModels(model)?.catch(() => undefined)) ?? [];
  const meant = likelyMeant(model.name, names);
  const advice =
    meant === undefined
      ? 'Check name, and that this account and region have the model.'
      : `Did you mean "${meant}"?`;
  return `The provider has no model "${model.name}". ${advice}`;
}
