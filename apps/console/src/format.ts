const formatter = (options: Intl.NumberFormatOptions) => {
  const format = new Intl.NumberFormat('en', options);
  return (value: number) => format.format(value);
};

export const count = formatter({ maximumFractionDigits: 0 });
export const percent = formatter({ style: 'percent' });
export const decimal = formatter({ maximumFractionDigits: 1 });
export const perSecond = (value: number) => `${decimal(value)}/s`;
export const duration = (ms: number) => (ms < 1000 ? `${count(ms)} ms` : `${decimal(ms / 1000)} s`);
export const plural = (number: number, word: string) =>
  `${count(number)} ${word}${number === 1 ? '' : 's'}`;
export const sum = (numbers: readonly number[]) =>
  numbers.reduce((total, number) => total + number, 0);
export const inWords = (name: string) => name.replaceAll('_', ' ');

/** In UTC, as budgets and reports are. */
export const moment = (at: string | number) =>
  `${new Date(at).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

/** One rounding for amounts that stand together: cents, or finer if the smallest would otherwise say nothing. */
export function dollarsFor(amounts: readonly number[]): (usd: number) => string {
  const smallest = amounts.reduce((least, usd) => (usd > 0 ? Math.min(least, usd) : least), 1);
  const digits = smallest >= 0.1 ? 2 : smallest >= 0.001 ? 4 : 6;
  return formatter({ style: 'currency', currency: 'USD', minimumFractionDigits: digits });
}

export const dollars = (usd: number) => dollarsFor([usd])(usd);

/** The first few, and how many more there are. */
export function listOf(names: readonly string[], most = 4): string {
  const more = names.length - most;
  return names.slice(0, most).join(', ') + (more > 0 ? ` and ${count(more)} more` : '');
}
