/**
 * The sum of a metric's series that have these labels, or 0 if there are none. The `seawall_`
 * prefix may be left out.
 */
export function sumMetric(exposition, name, labels = {}) {
  const wanted = Object.entries(labels).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  let sum = 0;
  for (const [, metric, pairs = '', value] of exposition.matchAll(/^(\w+)(?:{(.*)})? (\S+)$/gm)) {
    if (metric !== name && metric !== `seawall_${name}`) continue;
    if (wanted.every((pair) => `,${pairs},`.includes(`,${pair},`))) sum += Number(value);
  }
  return sum;
}
