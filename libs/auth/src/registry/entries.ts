// What the registry holds. These shapes are stored in Redis and in backups, so a later release must still read them.
import { z } from 'zod';

/** In milliseconds since 1970. */
const time = z
  .int()
  .min(0)
  .max(2 ** 45);
const digest = z.base64().length(44);
/** As the admin API was sent them. */
const settings = z.record(z.string(), z.unknown());

const key = z.object({
  kind: z.literal('key'),
  name: z.string(),
  settings,
  digest,
  /** Its values from before a rotation, and when each stops working. */
  former: z.array(z.object({ digest, until: time })).optional(),
  createdAt: time,
  revokedAt: time.optional(),
});

/** A deleted tenant stays, with null limits, so that no older copy can bring it back. */
const tenant = z.object({
  kind: z.literal('tenant'),
  name: z.string(),
  limits: settings.nullable(),
});

/** Of a value in the config file. */
const revocation = z.object({
  kind: z.literal('revocation'),
  name: z.string(),
  digest,
  revokedAt: time,
});

const entry = z.discriminatedUnion('kind', [key, tenant, revocation]);

/** Of two copies of an entry, the one with the higher version wins. */
export const versionedEntry = z.object({ version: time.min(1), entry });

export type StoredKey = z.output<typeof key>;
export type Entry = z.output<typeof entry>;
export type VersionedEntry = z.output<typeof versionedEntry>;

export function idOf(of: Entry): string {
  return `${of.kind}:${of.kind === 'revocation' ? of.digest : of.name}`;
}

/** The version goes first, where Lua can read it without parsing the rest. */
export function encodeEntry({ version, entry }: VersionedEntry): string {
  return `${version} ${JSON.stringify(entry)}`;
}

export function versionOf(text: string | undefined): number {
  return Number.parseInt(text ?? '') || 0;
}

/** Undefined for an entry that this release cannot read. */
export function decodeEntry(text: string | undefined): Entry | undefined {
  if (text === undefined) return undefined;
  try {
    return entry.parse(JSON.parse(text.slice(text.indexOf(' '))));
  } catch {
    return undefined;
  }
}
