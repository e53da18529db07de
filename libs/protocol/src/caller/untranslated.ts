import type { JsonObject } from '#core';
import { asList, asObject, isPresent } from '../json/json-values.js';

/** A name goes into a header, so it must be short and plain, and there must be few. */
const PLAIN_NAME = /^[a-z][a-z\d_]{0,39}$/;
const MOST_NAMES = 24;

interface Rules {
  /**
   * By the path of an object, the members that are translated, that skip the model, or that shape neither
   * the answer nor its price. The path is empty for the body, and ends in `[]` for a list's items.
   */
  readonly known: Readonly<Record<string, string>>;
  /** The values with which a member asks for nothing, by its path. */
  readonly defaults: Readonly<Record<string, readonly unknown[]>>;
}

/** Makes the function that names every other member of a body, since a translation has none of them. */
export function untranslatedBy({ known, defaults }: Rules): (body: JsonObject) => string[] {
  const places = Object.entries(known).map(([path, members]) => ({
    key: path.replace('[]', ''),
    isList: path.endsWith('[]'),
    members: new Set(members.split(/\s+/)),
  }));
  return (body) => {
    const names = new Set<string>();
    for (const { key, isList, members } of places) {
      const owners = isList ? asList(body[key]) : [key === '' ? body : body[key]];
      for (const owner of owners.map(asObject)) {
        // A hosted tool is named as a whole.
        if (isList && !isFunction(owner.type)) continue;
        for (const name in owner) {
          if (members.has(name) || !isPresent(owner[name])) continue;
          const path = key === '' ? name : `${key}.${name}`;
          if (Object.hasOwn(defaults, path) && defaults[path]?.includes(owner[name])) continue;
          names.add(PLAIN_NAME.test(name) && names.size < MOST_NAMES ? path : 'other fields');
        }
      }
    }
    return [...names];
  };
}

function isFunction(type: unknown): boolean {
  return !isPresent(type) || type === 'function' || type === 'custom';
}

/** Every dialect's decoder reads these. */
export const SHARED_MEMBERS = `model stream tools tool_choice temperature top_p top_k seed
  frequency_penalty presence_penalty metadata`;

/** Those that Chat Completions and Responses have alike. */
export const COMMON_MEMBERS = `${SHARED_MEMBERS} parallel_tool_calls stream_options moderation
  user safety_identifier store prompt_cache_key`;
