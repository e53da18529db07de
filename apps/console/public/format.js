const formatter = (options) => new Intl.NumberFormat('en', options).format;

export const count = formatter({ notation: 'compact', maximumFractionDigits: 1 });
export const percent = formatter({ style: 'percent' });
export const perSecond = (value) => `${count(value)}/s`;

const cents = formatter({ style: 'currency', currency: 'USD' });
const fractions = formatter({ style: 'currency', currency: 'USD', maximumSignificantDigits: 2 });
export const dollars = (value) => (value > 0 && value < 0.1 ? fractions(value) : cents(value));

export const duration = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${count(ms / 1000)} s`);

export const plural = (number, word) => `${number} ${word}${number === 1 ? '' : 's'}`;

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
