import { el, svg } from './dom.js';
import { SPAN_MS } from './traffic-history.js';

const [WIDTH, HEIGHT] = [600, 100];

/** The last minute of one field of the history, as stacked areas or as lines. */
export function chart({ title, field, format, headline, tone, stacked = true }, points) {
  const latest = points.at(-1);
  const names = [...new Set(points.flatMap((point) => [...point[field].keys()]))].filter((name) =>
    points.some((point) => point[field].get(name) > 0),
  );
  const bands = toBands(names, points, field, stacked);
  const top = roundUp(Math.max(0, ...bands.flat().map(({ high }) => high ?? 0)));
  const x = (at) => WIDTH * (1 - (latest.at - at) / SPAN_MS);
  const y = (value) => HEIGHT * (1 - value / top);
  const shapes = bands.map((band, index) =>
    svg('g', { 'data-tone': tone(names[index]) }, (stacked ? area : line)(band, x, y)),
  );
  const legend = names.map((name) =>
    el('li', { 'data-tone': tone(name) }, name.replaceAll('_', ' ')),
  );
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none' };

  return el(
    'figure',
    { class: 'card chart', 'aria-label': title },
    el('figcaption', {}, title, el('b', {}, latest ? headline(latest[field]) : '–')),
    el(
      'div',
      { class: 'plot' },
      svg('svg', { ...frame, 'aria-hidden': true }, shapes),
      el('span', { class: top ? 'scale' : 'empty' }, top ? format(top) : 'None in the last minute'),
    ),
    el('div', { class: 'axis' }, el('span', {}, '60 s ago'), el('span', {}, 'now')),
    el('ul', { class: 'legend' }, legend),
  );
}

function toBands(names, points, field, stacked) {
  const floors = points.map(() => 0);
  return names.map((name) =>
    points.map(({ at, [field]: values }, index) => {
      if (!stacked) return { at, high: values.get(name) };
      const low = floors[index];
      floors[index] += values.get(name) ?? 0;
      return { at, low, high: floors[index] };
    }),
  );
}

function area(band, x, y) {
  const upper = band.map(({ at, high }) => `${x(at)},${y(high)}`);
  const lower = band.map(({ at, low }) => `${x(at)},${y(low)}`).reverse();
  return svg('polygon', { points: [...upper, ...lower].join(' ') });
}

/** A moment with no requests has no latency, so the line breaks there. */
function line(band, x, y) {
  const steps = band.map(({ at, high }, index) => {
    if (high === undefined) return '';
    return `${band[index - 1]?.high === undefined ? 'M' : 'L'}${x(at)},${y(high)}h0`;
  });
  return svg('path', { d: steps.join('') });
}

function roundUp(value) {
  if (value === 0) return 0;
  const magnitude = 10 ** Math.floor(Math.log10(value));
  return magnitude * [1.5, 2, 3, 5, 8, 10, 15].find((step) => step * magnitude >= value * 1.1);
}
