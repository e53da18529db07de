/** Slices of at most `size` items, for work that must not hold up Redis all at once. */
export function* inRuns<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
