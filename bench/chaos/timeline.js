// Draws a run as SVG: what became of the requests sent in each second, and how long they took.
import { figure } from '../support/figures.js';
import { latency } from './checks.js';

const [WIDTH, HEIGHT, LEFT, RIGHT] = [960, 520, 64, 936];
const RATES = { top: 130, bottom: 330, title: 'requests a second' };
const TIMES = { top: 370, bottom: 480, title: 'ms to an answer: median, and p99 dashed' };
const COLOURS = {
  gpt: '#0072b2',
  claude: '#009e73',
  qwen: '#56b4e9',
  served: '#0072b2',
  static: '#cc79a7',
  refused: '#e69f00',
  failed: '#d50000',
};

const escaped = (words) => String(words).replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const text = (x, y, words, more = '') => `<text x="${x}" y="${y}" ${more}>${escaped(words)}</text>`;
const line = (x1, y1, x2, y2, stroke) => `<path d="M${x1} ${y1}L${x2} ${y2}" stroke="${stroke}"/>`;
const box = (x, y, width, height, fill) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;
const tenths = (value) => Math.round(value * 10) / 10;

const kindOf = ({ outcome, model }) => (outcome === 'served' && model) || outcome;

/** A round step that divides `range` into at most `parts`. */
function stepFor(range, parts) {
  const power = 10 ** Math.floor(Math.log10(Math.max(range / parts, 1)));
  return [1, 2, 5, 10].map((digit) => digit * power).find((step) => step * parts >= range);
}

/** A panel's grid, and the function that places a value in it. */
function axis({ top, bottom, title }, highest) {
  const step = stepFor(highest, 4);
  const steps = Math.max(1, Math.ceil(highest / step));
  const y = (value) => tenths(bottom - ((bottom - top) * value) / (steps * step));
  const grid = Array.from({ length: steps + 1 }, (_, index) => index * step).flatMap((value) => [
    line(LEFT, y(value), RIGHT, y(value), '#e2e2e2'),
    text(LEFT - 8, y(value) + 4, figure(value), 'text-anchor="end"'),
  ]);
  return { y, grid: [...grid, text(LEFT, top - 8, title)] };
}

function bars(seconds, x) {
  const { y, grid } = axis(RATES, Math.max(...seconds.map((samples) => samples.length)));
  const stacks = seconds.flatMap((samples, second) => {
    let below = 0;
    return Object.entries(COLOURS).flatMap(([kind, colour]) => {
      const count = samples.filter((sample) => kindOf(sample) === kind).length;
      if (count === 0) return [];
      below += count;
      // Even one failure among thousands has to show.
      const height = Math.max(1.5, tenths(y(below - count) - y(below)));
      return box(x(second), y(below), tenths((x(1) - x(0)) * 0.9), height, colour);
    });
  });
  return [...grid, ...stacks];
}

function curves(all, x) {
  const seconds = all.map((samples) => samples.filter(({ outcome }) => outcome !== 'refused'));
  const pointsAt = (share) =>
    seconds.flatMap((samples, second) =>
      samples.length ? [[second + 0.5, latency(samples, share)]] : [],
    );
  const [median, tail] = [0.5, 0.99].map(pointsAt);
  const { y, grid } = axis(TIMES, Math.max(...tail.map(([, ms]) => ms)));
  const curve = (points, more = '') =>
    `<polyline points="${points.map(([at, ms]) => `${x(at)},${y(ms)}`).join(' ')}" fill="none" stroke="#333" ${more}/>`;
  return [...grid, curve(median, 'stroke-width="2"'), curve(tail, 'stroke-dasharray="3 3"')];
}

function legend(samples) {
  return Object.entries(COLOURS)
    .map(([kind, colour]) => [kind, colour, samples.filter((one) => kindOf(one) === kind).length])
    .filter(([kind, , count]) => count > 0 || kind === 'failed')
    .flatMap(([kind, colour, count], index) => [
      box(LEFT + index * 140, 42, 12, 12, colour),
      text(LEFT + index * 140 + 18, 52, `${kind} ${figure(count)}`),
    ]);
}

export function drawTimeline(title, { samples, notes, duration }) {
  const seconds = Array.from({ length: duration }, () => []);
  for (const sample of samples) seconds[Math.min(Math.floor(sample.at), duration - 1)].push(sample);
  const x = (at) => tenths(LEFT + ((RIGHT - LEFT) * at) / seconds.length);

  const step = stepFor(seconds.length, 12);
  const ticks = Array.from({ length: Math.floor(seconds.length / step) + 1 }, (_, index) =>
    text(x(index * step), TIMES.bottom + 20, `${index * step} s`, 'text-anchor="middle"'),
  );
  const marks = [...notes]
    .filter(([, at]) => at < seconds.length)
    .flatMap(([label, at], index) => {
      const y = 76 + (index % 3) * 14;
      return [line(x(at), y - 10, x(at), TIMES.bottom, '#777'), text(x(at) + 4, y, label)];
    });

  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="12" fill="#333">`,
    `<title>${escaped(title)}</title>`,
    box(0, 0, WIDTH, HEIGHT, '#fff'),
    text(LEFT, 28, title, 'font-size="16" font-weight="bold"'),
    ...[legend(samples), bars(seconds, x), curves(seconds, x), ticks, marks].flat(),
    '</svg>\n',
  ].join('\n');
}
