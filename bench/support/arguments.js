import { InvalidArgumentError } from 'commander';

/** Parses a comma-separated choice among `known`. */
export const listOf = (known) => (text) => {
  const names = text.split(',');
  if (names.every((name) => known.includes(name))) return names;
  throw new InvalidArgumentError(`Choose among ${known.join(', ')}.`);
};

export function positive(text) {
  const value = Number(text);
  if (value > 0 && Number.isFinite(value)) return value;
  throw new InvalidArgumentError('Give a number above 0.');
}
