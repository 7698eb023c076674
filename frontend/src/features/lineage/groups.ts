export function groupBy<T, K>(items: Iterable<T>, key: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) remember(groups, key(item), () => []).push(item);
  return groups;
}

export function remember<K, T>(known: Map<K, T>, key: K, make: () => NoInfer<T>): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}
