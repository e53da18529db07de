import { z } from 'zod';
import { problemsOf } from './problems.js';
import { secret, withLiteralPassword } from './secrets.js';
import { headers, httpUrl, list, section } from './shapes.js';
import * as value from './values.js';
import type { Vendors } from './vendor-rules.js';

/** A provider's entry: the keys that all have, and under `settings` those of its own vendor. */
export function providerSchema(vendors: Vendors) {
  const common = {
    type: value.oneOf(...Object.keys(vendors)),
    apiKey: z
      .union([
        secret.transform((key) => [key]),
        list(secret).min(1, 'The list is empty. Add a key.'),
      ])
      .optional(),
    baseUrl: httpUrl.optional(),
    headers: headers.optional(),
    proxy: withLiteralPassword(httpUrl).optional(),
  };
  // They are read only once the type is known, since two vendors may give one key two meanings.
  const ofAnyVendor = Object.values(vendors).flatMap(({ settings = {} }) => Object.keys(settings));
  return section({ ...unread(ofAnyVendor), ...common }).transform((entry, context) => {
    const { type, apiKey, baseUrl, headers, proxy, ...own } = entry;
    const shape = { ...unread(Object.keys(common)), ...vendors[type]?.settings };
    const { data: settings = {}, error } = section(shape).safeParse(own);
    for (const { path, message } of problemsOf(error?.issues ?? [])) {
      context.addIssue({ code: 'custom', path: [...path], message });
    }
    return { type, apiKeys: [...new Set(apiKey)], baseUrl, headers, proxy, settings };
  });
}

function unread(keys: readonly string[]): object {
  return Object.fromEntries(keys.map((key) => [key, z.unknown().optional()]));
}
