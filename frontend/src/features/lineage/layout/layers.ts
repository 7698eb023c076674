import { groupBy, remember } from "../groups";
import { type Link, type Node, type Options, type Placed, type Point, SPACE } from "./geometry";
import { rank } from "./ranks";

/** A node, or the lane in which links cross a column. A loop's first and last lanes lie `under` its nodes. */
type Item = {
  rank: number;
  y: number;
  wanted: number;
  height: number;
  node?: Node;
  under?: Item;
  ties: [Tie[], Tie[]];
};
type Tie = { other: Item; offset: number };
type Column = { items: Item[]; x: number; width: number };

const SWEEPS = 4;

/** Lays nodes out in columns, left to right. No link crosses a node. */
export function arrange(nodes: Node[], links: Link[], options: Options): Placed {
  const ranks = rank(nodes, links, options);
  const sizes = new Map(nodes.map((node) => [node.id, node]));
  const items = new Map<string, Item>();
  const item = (id: string, rank: number, node?: Node) =>
    remember(
      items,
      id,
      (): Item => ({ rank, y: 0, wanted: 0, height: node?.height ?? 0, node, ties: [[], []] }),
    );
  for (const [id, rank] of ranks) item(id, rank, sizes.get(id));
  const forward = options.upstream ? -1 : 1;

  const chains = links.map((link) => {
    const [from, to] = [item(link.from, 0), item(link.to, 0)];
    const back = (to.rank - from.rank) * forward <= 0;
    if (from === to) {
      from.height = (from.node?.height ?? 0) + SPACE.loop;
      return { link, from, to, back, lanes: [] };
    }
    const lanes: Item[] = [];
    const shared = back ? loopOf(link) : link.port;
    const [first, step] = back ? [from.rank, -forward] : [from.rank + forward, forward];
    for (let at = first; at !== (back ? to.rank + step : to.rank); at += step)
      lanes.push(item(`${shared} at ${at}`, at));
    const way = back ? lanes : [from, ...lanes, to];
    way.forEach((it, index) => {
      tie(way[index - 1], it, way[index - 1] === from ? link.fromY : 0, it === to ? link.toY : 0);
    });
    if (back) {
      (lanes[0] as Item).under = from;
      (lanes.at(-1) as Item).under = to;
    }
    return { link, from, to, back, lanes };
  });

  const byRank = new Map<number, Column>(
    [...groupBy(items.values(), (it) => it.rank)]
      .sort(([one], [other]) => one - other)
      .map(([rank, items]) => [rank, { items, x: 0, width: 0 }]),
  );
  const columns = [...byRank.values()];
  order(columns);
  spread(options.upstream ? columns.toReversed() : columns, options);

  const columnOf = (it: Item) => byRank.get(it.rank) as Column;
  const widthOf = (it: Item) => it.node?.width ?? 0;
  const left = (it: Item) => columnOf(it).x + (options.upstream ? columnOf(it).width - widthOf(it) : 0);
  const across = (it: Item, y: number): [Point, Point] => [
    { x: columnOf(it).x, y },
    { x: columnOf(it).x + columnOf(it).width, y },
  ];
  const placed: Placed = { rects: new Map(), routes: new Map() };
  for (const it of items.values())
    if (it.node)
      placed.rects.set(it.node.id, { x: left(it), y: it.y, width: it.node.width, height: it.node.height });
  const turns = new Map<string, number>();
  for (const { link, from, to, back, lanes } of chains) {
    const start = { x: left(from) + widthOf(from), y: from.y + link.fromY };
    const end = { x: left(to), y: to.y + link.toY };
    const [out, into] = from === to ? [start, end] : [across(from, start.y)[1], across(to, end.y)[0]];
    let middle = lanes.flatMap((lane) => across(lane, lane.y));
    if (back) {
      // Loops turn at different distances, so that they do not merge.
      const clear = remember(turns, loopOf(link), () => 4 + (turns.size % 3) * 4);
      const [turn, turnAgain] = [out.x + clear, into.x - 6 - clear];
      const under = from.y + from.height - 2;
      middle = [
        { x: turn, y: start.y },
        { x: turn, y: lanes[0]?.y ?? under },
        ...lanes.flatMap((lane) => across(lane, lane.y).reverse()),
        { x: turnAgain, y: lanes.at(-1)?.y ?? under },
        { x: turnAgain, y: end.y },
      ];
    }
    placed.routes.set(link.id, [start, out, ...middle, into, end]);
  }
  return placed;
}

const loopOf = ({ from, to, kind }: Link) => `${from} back to ${to} ${kind}`;

function tie(one: Item | undefined, other: Item | undefined, oneY: number, otherY: number) {
  if (!one || !other) return;
  one.ties[one.rank < other.rank ? 1 : 0].push({ other, offset: otherY - oneY });
  other.ties[one.rank < other.rank ? 0 : 1].push({ other: one, offset: oneY - otherY });
}

/** Sweeps to and fro, and puts each item as near as it can be to level with its neighbours. */
function order(columns: Column[]) {
  const middle = (it: Item) => it.wanted + it.height / 2;
  function sweep(side: 0 | 1, sorting: boolean) {
    for (const { items } of side ? columns.toReversed() : columns) {
      for (const it of items) {
        const levels = it.ties[side].map(({ other, offset }) => other.y + offset);
        if (levels.length === 0) it.wanted = it.y;
        else if (sorting) it.wanted = levels.reduce((sum, y) => sum + y) / levels.length;
        // The median leaves at least one link level.
        else it.wanted = levels.sort((one, other) => one - other)[(levels.length - 1) >> 1] ?? 0;
      }
      for (const it of items) if (it.under) it.wanted = it.under.wanted + it.under.height + SPACE.boxes;
      if (sorting) {
        const below = groupBy(items, (it) => it.under);
        const free = (below.get(undefined) ?? []).sort((one, other) => middle(one) - middle(other));
        items.length = 0;
        for (const it of free) items.push(it, ...(below.get(it) ?? []));
      }
      stack(items);
    }
  }
  for (let round = 0; round < SWEEPS; round++) {
    sweep(0, true);
    sweep(1, true);
  }
  sweep(0, true);
  sweep(1, false);
  sweep(0, false);
}

/** Keeps the order, and moves items least: those that would overlap move as one block. */
function stack(items: Item[]) {
  const blocks: { sum: number; count: number }[] = [];
  let top = 0;
  items.forEach((it, index) => {
    const above = items[index - 1];
    if (above) top += above.height + (above.height || it.height ? SPACE.boxes : SPACE.lanes);
    it.y = top;
    const block = { sum: it.wanted - top, count: 1 };
    for (
      let last = blocks.at(-1);
      last && last.sum / last.count > block.sum / block.count;
      last = blocks.at(-1)
    ) {
      block.sum += last.sum;
      block.count += last.count;
      blocks.pop();
    }
    blocks.push(block);
  });
  let next = 0;
  for (const { sum, count } of blocks) {
    for (const it of items.slice(next, next + count)) it.y += Math.round(sum / count);
    next += count;
  }
}

/** Many or steep links get a wider gap, in which they can be told apart. */
function spread(columns: Column[], { gap, upstream }: Options) {
  let x = 0;
  for (const column of columns) {
    let [steepest, slanting] = [0, 0];
    for (const it of column.items) {
      column.width = Math.max(column.width, it.node?.width ?? 0);
      for (const { other, offset } of it.ties[upstream ? 1 : 0]) {
        const rise = Math.abs(other.y + offset - it.y);
        steepest = Math.max(steepest, rise);
        slanting += Number(rise > 30);
      }
    }
    const atPorts = column.width === 0 || x === 0;
    if (column !== columns[0])
      x +=
        (atPorts ? 14 : gap) +
        Math.round(Math.min(400, steepest / 10) + Math.min(80, 4 * Math.max(0, slanting - 6)));
    column.x = x;
    x += column.width;
  }
}
