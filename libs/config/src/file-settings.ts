// A file's settings as it spells them, for telling what a reload has changed.
import { isDeepStrictEqual } from 'node:util';
import type { ConfigReading } from './read-config.js';
import { YamlSource } from './yaml-source.js';

/** By a path such as `routes.default` or `auth.keys.web`. The values hold secrets. */
export type FileSettings = ReadonlyMap<string, unknown>;

/** For a file that is valid. */
export function settingsIn({ text, variables }: ConfigReading): FileSettings {
  const file = new YamlSource(text).values(variables) as Record<string, unknown>;
  const settings = new Map<string, unknown>();
  for (const [section, entries] of Object.entries(file)) {
    if (typeof entries !== 'object' || entries === null || Array.isArray(entries)) {
      settings.set(section, entries);
      continue;
    }
    for (const [name, entry] of Object.entries(entries)) settings.set(`${section}.${name}`, entry);
  }
  const keys = (settings.get('auth.keys') ?? []) as { name: string }[];
  settings.delete('auth.keys');
  for (const key of keys) settings.set(`auth.keys.${key.name.trim()}`, key);
  return settings;
}

/** Paths only, since the values hold secrets. */
export function changesBetween(before: FileSettings, after: FileSettings) {
  const paths = [...after.keys()];
  return {
    added: paths.filter((path) => !before.has(path)),
    changed: paths.filter(
      (path) => before.has(path) && !isDeepStrictEqual(before.get(path), after.get(path)),
    ),
    removed: [...before.keys()].filter((path) => !after.has(path)),
  };
}
