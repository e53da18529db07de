import { distance } from 'fastest-levenshtein';

const MOST_NAMES_LISTED = 20;

const plain = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');

/** The mend for a name that is not among `known`: the likely one, or else the choice. */
export function closest(typed: string, known: readonly string[]): string {
  const [best] = known
    .map((name) => ({ name, edits: distance(plain(typed), plain(name)) }))
    .sort((a, b) => a.edits - b.edits);
  if (!best) return 'Define it first.';
  if (best.edits <= Math.min(2, typed.length / 3)) return `Did you mean "${best.name}"?`;
  const more = known.length > MOST_NAMES_LISTED ? ', …' : '.';
  return `Use one of: ${known.slice(0, MOST_NAMES_LISTED).join(', ')}${more}`;
}
