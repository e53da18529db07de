import type { Dimension, Usage } from '../api/types.js';
import { dollars, sum } from '../format.js';
import { seriesTone } from '../tones.js';
import { Chart, type Series } from '../ui/chart.js';

export const DAY_MS = 86_400_000;
/** As many as there are colours. The rest are summed. */
const MOST_SERIES = 6;
/** Usage is kept for no longer. */
const MOST_DAYS = 400;

export const dateOf = (day: number) => new Date(day * DAY_MS).toISOString().slice(0, 10);
const dayOf = (date: string) => Date.parse(date) / DAY_MS;

/** Each day's cost. `usage` is grouped by day and by `dimension`. */
export function UsageChart({ usage, dimension }: { usage: Usage; dimension: Dimension }) {
  const last = Math.min(dayOf(usage.to), Math.floor(Date.now() / DAY_MS));
  const first = Math.min(last, Math.max(dayOf(usage.from), last - MOST_DAYS));
  const xs = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const costs = new Map<string, number[]>();
  for (const row of usage.rows) {
    const name = row[dimension] ?? '(none)';
    const days = costs.get(name) ?? xs.map(() => 0);
    costs.set(name, days);
    days[dayOf(row.day ?? '') - first] = row.costUsd;
  }
  const dearest = [...costs]
    .map(([name, values]) => ({ name, values, total: sum(values) }))
    .sort((a, b) => b.total - a.total);
  const series: Series[] = dearest
    .slice(0, MOST_SERIES)
    .map((one, index) => ({ ...one, tone: seriesTone(index) }));
  const rest = dearest.slice(MOST_SERIES);
  if (rest.length > 0) {
    const values = xs.map((_, index) => sum(rest.map((one) => one.values[index] ?? 0)));
    series.push({ name: `${rest.length} more`, tone: 'quiet', values });
  }
  return (
    <Chart
      title={`Cost a day, by ${dimension}`}
      headline={dollars(usage.total.costUsd)}
      kind="bars"
      xs={xs}
      xRange={[first - 0.5, last + 0.5]}
      xSteps={[1, 2, 7, 14, 28, 56, 112]}
      series={series}
      formatX={(day) => dateOf(day).slice(5)}
      formatY={dollars}
      empty="No usage on these days"
    />
  );
}
