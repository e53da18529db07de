import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const resultsDir = fileURLToPath(new URL('../results', import.meta.url));

export function saveResult(name, content) {
  mkdirSync(resultsDir, { recursive: true });
  writeFileSync(join(resultsDir, name), content);
}

/** By nearest rank. Not a number when there are no values, so that no check passes on nothing. */
export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

export function median(values) {
  const above = values.toSorted((a, b) => a - b)[values.length >> 1];
  return (percentile(values, 0.5) + above) / 2;
}

/** Whole numbers from 100 up, and three significant digits below. */
export function figure(value) {
  const digits =
    Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString('en', digits);
}

export function markdownTable(head, rows) {
  const text = (cell = '') => (typeof cell === 'number' ? figure(cell) : cell);
  const lines = [head, ...rows].map((row) => head.map((_, column) => text(row[column])));
  const widths = head.map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  const padded = (line) => line.map((cell, column) => cell.padEnd(widths[column]));
  return lines.map((line) => `| ${padded(line).join(' | ')} |`).join('\n');
}
