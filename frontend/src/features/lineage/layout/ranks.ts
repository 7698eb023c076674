import { groupBy } from "../groups";
import type { Link, Node, Options } from "./geometry";

/** Gives each node its column, counted from the start's side. Only links that close a cycle lead back. */
export function rank(nodes: Node[], links: Link[], { upstream, roots }: Options) {
  const [near, far] = upstream ? (["to", "from"] as const) : (["from", "to"] as const);
  const onward = groupBy(links, (link) => link[near]);
  const reached = new Set(links.map((link) => link[far]));
  const ids = new Set(nodes.map((node) => node.id));

  const met = new Set<string>();
  const finished = new Map<string, number>();
  for (const first of [
    ...roots.filter((id) => ids.has(id)),
    ...[...ids].filter((id) => !reached.has(id)),
    ...ids,
  ]) {
    const stack = met.has(first) ? [] : [{ id: first, next: 0 }];
    met.add(first);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const id = onward.get(top.id)?.[top.next++]?.[far];
      if (id === undefined) {
        finished.set(top.id, finished.size);
        stack.pop();
      } else if (!met.has(id)) {
        met.add(id);
        stack.push({ id, next: 0 });
      }
    }
  }

  const ranks = new Map([...met].map((id) => [id, 1]));
  const of = (id: string) => ranks.get(id) ?? 1;
  const after = (id: string) =>
    (onward.get(id) ?? [])
      .map((link) => link[far])
      .filter((other) => (finished.get(other) ?? 0) < (finished.get(id) ?? 0));
  const sides = new Map(
    nodes.flatMap(({ id, side }) => (side ? [[id, (side === "right") === upstream]] : [])),
  );
  for (const [id, isNear] of sides) if (isNear) ranks.set(id, 0);
  for (const id of [...finished.keys()].reverse())
    for (const other of after(id)) ranks.set(other, Math.max(of(other), of(id) + 1));
  const last = nodes.reduce((most, { id, side }) => (side ? most : Math.max(most, of(id))), 0) + 1;
  for (const [id, isNear] of sides) if (!isNear) ranks.set(id, last);
  // What nothing leads to, such as a sequence, stands beside what it leads to.
  for (const id of finished.keys()) {
    const next = after(id);
    if (!reached.has(id) && !sides.has(id) && !roots.includes(id) && next.length > 0)
      ranks.set(id, next.reduce((least, other) => Math.min(least, of(other)), Infinity) - 1);
  }
  return ranks;
}
