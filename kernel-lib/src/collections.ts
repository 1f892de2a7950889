/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Key, Item>(
  items: readonly Item[],
  keyOf: (item: Item, position: number) => Key,
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const [position, item] of items.entries()) {
    const key = keyOf(item, position);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  map: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

export function pickBy<Members extends object>(
  record: Members,
  isKept: (value: Members[keyof Members], key: string) => unknown,
): Members {
  return Object.fromEntries(Object.entries(record).filter(([key, value]) => isKept(value, key))) as Members;
}

export function positionsWhere<Item>(items: readonly Item[], isWanted: (item: Item) => unknown): number[] {
  return items.flatMap((item, position) => (isWanted(item) ? position : []));
}

export function chunksOf<T>(items: readonly T[], size: number): T[][] {
  const chunks: T[][] = [];
  for (let start = 0; start < items.length; start += size) chunks.push(items.slice(start, start + size));
  return chunks;
}

export function totalOf<Measure extends string>(
  parts: readonly Record<Measure, number>[],
  measure: Measure,
): number {
  return parts.reduce((total, part) => total + part[measure], 0);
}
