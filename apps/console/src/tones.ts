export type Tone = 'good' | 'warn' | 'bad' | 'quiet' | `series-${number}`;

const SERIES_COLOURS = 6;

const OUTCOME_TONES = new Map<string, Tone>([
  ['success', 'good'],
  ['fallback', 'series-1'],
  ['cached', 'series-0'],
  ['stale', 'series-2'],
  ['static', 'warn'],
  ['rate_limited', 'series-3'],
  ['rejected', 'quiet'],
  ['cancelled', 'quiet'],
]);

export const toneOfOutcome = (outcome: string): Tone => OUTCOME_TONES.get(outcome) ?? 'bad';
export const seriesTone = (index: number): Tone => `series-${index % SERIES_COLOURS}`;
