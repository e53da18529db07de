export type Random = () => number;

/** A repeatable sequence in (0, 1): a counter, scrambled by a multiply-and-shift mix. */
export function seededRandom(seed: number): Random {
  let counter = mix(seed);
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    return (mix(counter) + 0.5) / 2 ** 32;
  };
}

export function seedOf(text: string): number {
  let seed = 1;
  for (let i = 0; i < text.length; i++) seed = (Math.imul(seed, 131) + text.charCodeAt(i)) | 0;
  return seed;
}

export function logNormal(random: Random, median: number, sigma: number): number {
  const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  return median * Math.exp(sigma * normal);
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
