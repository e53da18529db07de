import { SCENARIOS, TENFOLD } from './scenarios.js';
import { figure, markdownTable } from './support/figures.js';

const COLUMNS = {
  cpuUs: 'CPU µs',
  spreadPercent: 'Spread %',
  perSecond: 'Requests/s',
  busyPercent: 'Core busy %',
  addedP50Ms: 'Added p50 ms',
  addedP99Ms: 'Added p99 ms',
  memoryMb: 'Memory MB',
  redisUs: 'Redis CPU µs',
};

/** `results` holds each scenario's figures by target, and `checks` the memory runs' findings. */
export function report(results, checks) {
  const figures = Object.entries(results).flatMap(([scenario, byTarget]) =>
    Object.entries(byTarget).map(([target, values], index) => [
      index === 0 ? scenario : '',
      target,
      ...Object.keys(COLUMNS).map((column) => values[column]),
    ]),
  );
  const goals = [...comparisons(results), ...checks].filter(({ value }) => !Number.isNaN(value));
  return [
    figures.length > 0 && markdownTable(['Scenario', 'Target', ...Object.values(COLUMNS)], figures),
    goals.length > 0 &&
      markdownTable(['Measure', 'Result', 'Goal', 'Least', 'Verdict'], goals.map(goalRow)),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** A figure whose scenarios were not run comes out as not a number. */
function comparisons(results) {
  const of = (scenario, field = 'cpuUs', target = 'seawall') =>
    results[scenario]?.[target]?.[field];
  const lead = (scenario, field) => of(scenario, field, 'portkey') / of(scenario, field);
  const times = { unit: 'x', higherIsBetter: true };
  return [
    ...SCENARIOS.map(({ name, goal, least }) => ({
      measure: `Portkey's CPU over Seawall's: ${name}`,
      value: lead(name, 'cpuUs'),
      goal,
      least,
      ...times,
    })),
    ...Object.entries(results).flatMap(([scenario, byTarget]) =>
      Object.entries(byTarget).map(([target, { ownShare = NaN }]) => ({
        measure: `Seawall's CPU over that of ${target}: ${scenario}`,
        value: ownShare,
        unit: 'x',
        least: 1.05,
      })),
    ),
    ...['agent-paced', 'stream-paced'].map((name) => ({
      measure: `Seawall's CPU over the bare proxy's: ${name}`,
      value: of(name) / of(name, 'cpuUs', 'floor'),
      unit: 'x',
      goal: 1.1,
      least: 1.25,
    })),
    {
      measure: "Portkey's added p99 over Seawall's, at 32 connections",
      value: lead('small', 'addedP99Ms'),
      goal: 5,
      least: 3,
      ...times,
    },
    {
      measure: "A served request's CPU over a refusal's",
      value: of('small') / of('refusal'),
      goal: 3,
      least: 2,
      ...times,
    },
    ...Object.entries(TENFOLD).map(([what, [one, ten]]) => ({
      measure: `CPU for ten times the ${what}`,
      value: of(ten) / of(one),
      unit: 'x',
      least: 10,
    })),
    ...['small', 'every-limit'].map((name) => ({
      measure: `Requests a second that would fill Redis's core: ${name}`,
      value: 1e6 / of(name, 'redisUs'),
    })),
  ];
}

function goalRow({ measure, value, unit = '', goal, least, higherIsBetter }) {
  const meets = (bar) => (higherIsBetter ? value >= bar : value <= bar);
  const verdict = () => {
    if ((least ?? goal) === undefined) return '';
    if (!meets(least ?? goal)) return 'FALLS SHORT';
    return meets(goal ?? least) ? 'met' : 'least met';
  };
  const cell = (number) => (number === undefined ? '' : figure(number) + unit);
  return [measure, cell(value), cell(goal), cell(least), verdict()];
}
