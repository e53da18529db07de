import type { Amounts, Overview } from '#overview';

export const SPAN_MS = 90_000;
/** Readings come every second. Of a longer pause, as in a hidden tab, nothing is known. */
const GAP_MS = 4000;

export interface Point {
  readonly at: number;
  readonly overview: Overview;
}

/** Seconds before `now`, and each name's amounts at them. `missing` stands for a name that a reading lacks. */
export function seriesOf(
  history: readonly Point[],
  now: number,
  amountsOf: (overview: Overview) => Amounts,
  missing: 0 | null,
) {
  const steps = history.flatMap(({ at, overview }, index) => {
    const step = { at, amounts: new Map(amountsOf(overview)) };
    const isAfterGap = at - (history[index - 1]?.at ?? at) > GAP_MS;
    return isAfterGap ? [{ at: at - GAP_MS / 2, amounts: undefined }, step] : [step];
  });
  const seen = steps.flatMap(({ amounts = new Map<string, number>() }) =>
    [...amounts].filter(([, amount]) => amount > 0),
  );
  return {
    xs: steps.map(({ at }) => (at - now) / 1000),
    series: [...new Set(seen.map(([name]) => name))].map((name) => ({
      name,
      values: steps.map(({ amounts }) => (amounts ? (amounts.get(name) ?? missing) : null)),
    })),
  };
}
