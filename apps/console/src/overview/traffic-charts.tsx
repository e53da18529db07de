import type { Amounts, CallCounts, Overview } from '#overview';
import { count, dollars, duration, inWords, perSecond } from '../format.js';
import { seriesTone, toneOfOutcome, type Tone } from '../tones.js';
import { Chart } from '../ui/chart.js';
import { seriesOf, SPAN_MS } from './history.js';
import { amountOf } from './incidents.js';
import type { Live } from './live.js';

interface Spec {
  readonly title: string;
  readonly amountsOf: (overview: Overview) => Amounts;
  readonly format: (amount: number) => string;
  /** Unset: its names are models. */
  readonly toneOf?: (name: string) => Tone;
  readonly isLatency?: true;
}

const REASON_TONES = new Map<string, Tone>([
  ['api_error', 'bad'],
  ['circuit_open', 'warn'],
  ['rate_limited', 'series-3'],
  ['timeout', 'series-2'],
]);

const byModel =
  (field: keyof CallCounts, scale = 1) =>
  ({ models }: Overview): Amounts =>
    models.map((model) => [model.id, model.perSecond[field] * scale]);

const CHARTS: readonly Spec[] = [
  {
    title: 'Requests',
    amountsOf: ({ traffic }) => traffic.outcomes,
    format: perSecond,
    toneOf: toneOfOutcome,
  },
  {
    title: 'Fallbacks',
    amountsOf: ({ traffic }) => traffic.fallbackReasons,
    format: perSecond,
    toneOf: (reason) => REASON_TONES.get(reason) ?? 'quiet',
  },
  {
    title: 'Latency',
    amountsOf: ({ traffic: { p50Ms, p99Ms } }) =>
      p50Ms && p99Ms
        ? [
            ['p99', p99Ms],
            ['p50', p50Ms],
          ]
        : [],
    format: duration,
    toneOf: (name) => (name === 'p99' ? 'series-2' : 'series-0'),
    isLatency: true,
  },
  { title: 'Failed calls', amountsOf: byModel('failures'), format: perSecond },
  { title: 'Retries', amountsOf: byModel('retries'), format: perSecond },
  { title: 'Spend', amountsOf: byModel('costUsd', 3600), format: (usd) => `${dollars(usd)}/h` },
];

export function TrafficCharts({ live: { overview, history, isStale } }: { live: Live }) {
  const toneOfModel = (id: string) =>
    seriesTone(
      Math.max(
        0,
        overview.models.findIndex((model) => model.id === id),
      ),
    );
  return (
    <div class="charts">
      {CHARTS.map(({ title, amountsOf, format, toneOf, isLatency }) => {
        const { xs, series } = seriesOf(history, Date.now(), amountsOf, isLatency ? null : 0);
        const amounts = amountsOf(overview);
        const headline = isLatency
          ? amounts[0] && `p99: ${format(amounts[0][1])}`
          : format(amountOf(amounts));
        return (
          <Chart
            key={title}
            title={title}
            headline={isStale ? '–' : (headline ?? '–')}
            kind={isLatency ? 'lines' : 'areas'}
            xs={xs}
            xRange={[-SPAN_MS / 1000, 0]}
            xSteps={[30, 45, 90]}
            series={series.map(({ name, values }) => ({
              name: toneOf ? inWords(name) : name,
              tone: (toneOf ?? toneOfModel)(name),
              values,
            }))}
            formatX={(seconds) => (seconds < 0 ? `${count(-seconds)} s ago` : 'now')}
            formatY={format}
            empty="None seen"
          />
        );
      })}
    </div>
  );
}
