import { useSyncExternalStore } from 'preact/compat';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import type { Tone } from '../tones.js';

export interface Series {
  readonly name: string;
  readonly tone: Tone;
  /** Null is a gap. */
  readonly values: readonly (number | null)[];
}

interface Props {
  readonly title: string;
  readonly headline: string;
  /** Areas and bars are stacked. */
  readonly kind: 'areas' | 'lines' | 'bars';
  readonly xs: readonly number[];
  readonly xRange: readonly [number, number];
  /** The steps between labels that make sense on the x axis. */
  readonly xSteps: readonly number[];
  readonly series: readonly Series[];
  readonly formatX: (x: number) => string;
  readonly formatY: (y: number) => string;
  readonly empty: string;
}

const DARK = matchMedia('(prefers-color-scheme: dark)');

function onThemeChange(listener: () => void): () => void {
  DARK.addEventListener('change', listener);
  return () => DARK.removeEventListener('change', listener);
}

export function Chart(props: Props) {
  const { title, headline, kind, series, empty } = props;
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(undefined);
  const latest = useRef(props);
  latest.current = props;
  const isDark = useSyncExternalStore(onThemeChange, () => DARK.matches);
  const shape = JSON.stringify(series.map(({ tone }) => tone));

  useEffect(() => {
    const element = box.current;
    if (!element) return;
    const sizeOf = () => ({ width: element.clientWidth, height: element.clientHeight });
    const made = new uPlot(
      { ...sizeOf(), ...optionsFor(element, () => latest.current) },
      dataOf(latest.current),
      element,
    );
    const observer = new ResizeObserver(() => made.setSize(sizeOf()));
    observer.observe(element);
    plot.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [shape, isDark]);
  useEffect(() => plot.current?.setData(dataOf(props)));

  return (
    <figure class={`card chart ${kind}`} aria-label={title}>
      <figcaption>
        {title} <b>{headline}</b>
      </figcaption>
      <div class="plot" ref={box} aria-hidden="true" />
      <ul class="legend">
        {series.map(({ name, tone }) => (
          <li key={name} data-tone={tone}>
            {name}
          </li>
        ))}
        {series.length === 0 && <li class="muted">{empty}</li>}
      </ul>
    </figure>
  );
}

/** The top of a stack is drawn first, and each lower one over it. */
function dataOf({ kind, xs, series }: Props): uPlot.AlignedData {
  const floors = xs.map(() => 0);
  const stacked = series.map(({ values }) =>
    values.map((value, index) =>
      value === null || kind === 'lines' ? value : (floors[index] = (floors[index] ?? 0) + value),
    ),
  );
  return [[...xs], ...stacked.reverse()];
}

function optionsFor(
  element: HTMLElement,
  props: () => Props,
): Omit<uPlot.Options, 'width' | 'height'> {
  const { kind, series, xSteps } = props();
  const axis = {
    stroke: colourOf(element, 'var(--muted)'),
    font: '11px system-ui',
    ticks: { show: false },
  };
  const lines = series.map(({ tone }): uPlot.Series => {
    const colour = colourOf(element, 'var(--tone)', tone);
    if (kind === 'lines') return { stroke: colour, width: 2, points: { show: false } };
    const paths = kind === 'bars' ? uPlot.paths.bars?.({ size: [0.7, 64] }) : undefined;
    return { fill: colour, width: 0, points: { show: false }, ...(paths && { paths }) };
  });
  return {
    legend: { show: false },
    cursor: { show: false },
    padding: [8, 16, 0, 0],
    scales: {
      x: { time: false, range: () => [...props().xRange] },
      y: { range: (_, __, most) => [0, most > 0 ? most * 1.1 : 1] },
    },
    axes: [
      {
        ...axis,
        size: 28,
        gap: 9,
        space: 70,
        incrs: [...xSteps],
        grid: { show: false },
        values: (_, ticks) => ticks.map(props().formatX),
      },
      {
        ...axis,
        size: (_, labels: string[] | null) =>
          14 + 6.5 * Math.max(5, ...(labels ?? []).map(({ length }) => length)),
        grid: { stroke: colourOf(element, 'var(--line)'), width: 1 },
        values: (_, ticks) => ticks.map(props().formatY),
      },
    ],
    series: [{}, ...lines.reverse()],
  };
}

/** A canvas cannot read the theme's variables. */
function colourOf(within: HTMLElement, colour: string, tone: Tone = 'quiet'): string {
  const probe = within.appendChild(document.createElement('i'));
  probe.dataset.tone = tone;
  probe.style.color = colour;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
