import { chart } from './chart.js';
import { byId } from './dom.js';
import { dollars, duration, perSecond } from './format.js';
import { total } from './traffic-history.js';

const OUTCOME_TONES = {
  success: 'good',
  fallback: 'series-1',
  cached: 'series-0',
  stale: 'series-2',
  static: 'warn',
  rate_limited: 'series-3',
  rejected: 'quiet',
  cancelled: 'quiet',
};

const REASON_TONES = {
  api_error: 'bad',
  circuit_open: 'warn',
  rate_limited: 'series-3',
  timeout: 'series-2',
};

export function showCharts(points, modelTone) {
  const rate = { format: perSecond, headline: (rates) => perSecond(total(rates)) };
  const charts = [
    { ...rate, title: 'Requests', field: 'outcomes', tone: (name) => OUTCOME_TONES[name] ?? 'bad' },
    {
      title: 'Latency',
      field: 'latencyMs',
      stacked: false,
      format: duration,
      headline: (times) => (times.get('p99') ? `p99: ${duration(times.get('p99'))}` : '–'),
      tone: (name) => (name === 'p99' ? 'series-2' : 'series-0'),
    },
    {
      ...rate,
      title: 'Fallbacks',
      field: 'fallbacks',
      tone: (name) => REASON_TONES[name] ?? 'quiet',
    },
    {
      title: 'Spend',
      field: 'hourlyCost',
      format: (usd) => `${dollars(usd)}/h`,
      headline: (costs) => `${dollars(total(costs))}/h`,
      tone: modelTone,
    },
  ];
  byId('charts').replaceChildren(...charts.map((spec) => chart(spec, points)));
}
