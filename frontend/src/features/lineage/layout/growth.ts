import { groupBy } from "../groups";
import {
  bottom,
  boundsOf,
  copyInto,
  extentOf,
  type Link,
  type Node,
  type Options,
  overlap,
  type Placed,
  type Point,
  padded,
  type Rect,
  right,
  SPACE,
} from "./geometry";
import { arrange } from "./layers";

const TURN = 16;

/** Lays out new nodes in the free room. The others stay, unless one above them grows into their place. */
export function grow(nodes: Node[], links: Link[], options: Options, before: Placed): Placed {
  const placed: Placed = { rects: new Map(), routes: new Map() };
  const { rects, routes } = placed;
  const kept = nodes.flatMap(({ id, width, height }) => {
    const old = before.rects.get(id);
    return old ? [{ id, x: old.x, y: old.y, width, height }] : [];
  });
  for (const { id, ...rect } of kept.sort((one, other) => one.y - other.y)) {
    const y = freeLevel(rect, [...rects.values()], 6, rect.y);
    rects.set(id, { ...rect, y });
  }

  function ends({ from, to, fromY, toY }: Link): [Point, Point] | undefined {
    const [source, target] = [rects.get(from), rects.get(to)];
    return (
      source &&
      target && [
        { x: right(source), y: source.y + fromY },
        { x: target.x, y: target.y + toY },
      ]
    );
  }
  for (const link of links) {
    const old = before.routes.get(link.id);
    if (old && JSON.stringify(ends(link)) === JSON.stringify([old[0], old.at(-1)])) routes.set(link.id, old);
  }

  for (const members of clusters(
    nodes.filter(({ id }) => !rects.has(id)),
    links,
  )) {
    const ids = new Set(members.map(({ id }) => id));
    const cluster = arrange(
      members,
      links.filter(({ from, to }) => ids.has(from) && ids.has(to)),
      options,
    );
    const extent = extentOf(cluster);
    const wanted = { ...extent, ...beside(cluster, extent, links, rects, options) };
    const lanes = [...routes.values()].flatMap((points) =>
      points.slice(1).map((_, index) => boundsOf(points.slice(index, index + 2))),
    );
    const y = freeLevel(wanted, [...rects.values(), ...lanes], SPACE.boxes);
    copyInto(placed, cluster, { x: wanted.x - extent.x, y: y - extent.y });
  }
  for (const link of links) {
    const points = routes.has(link.id) ? undefined : ends(link);
    if (points) routes.set(link.id, route(...points, [...rects.values()]));
  }
  return placed;
}

function clusters(nodes: Node[], links: Link[]): Node[][] {
  const leaders = new Map(nodes.map(({ id }) => [id, id]));
  const leader = (id: string): string => (leaders.get(id) === id ? id : leader(leaders.get(id) as string));
  for (const { from, to } of links)
    if (leaders.has(from) && leaders.has(to)) leaders.set(leader(from), leader(to));
  return [...groupBy(nodes, ({ id }) => leader(id)).values()];
}

/** Where a cluster would best be: level with the placed node that it leads to or comes from. */
function beside(
  cluster: Placed,
  extent: Rect,
  links: Link[],
  rects: Placed["rects"],
  options: Options,
): Point {
  const gap = options.gap + 24;
  const places = (isSource: boolean) =>
    links.flatMap(({ from, to, fromY, toY }) => {
      const [own, other] = [cluster.rects.get(isSource ? from : to), rects.get(isSource ? to : from)];
      if (!own || !other) return [];
      const y = other.y + (isSource ? toY - fromY : fromY - toY) - own.y + extent.y;
      return [{ x: isSource ? other.x - gap - extent.width : right(other) + gap, y }];
    });
  const [leftmost] = places(true).sort((one, other) => one.x - other.x);
  const [rightmost] = places(false).sort((one, other) => other.x - one.x);
  return (options.upstream ? (leftmost ?? rightmost) : (rightmost ?? leftmost)) ?? extent;
}

/** The nearest height, not above `least`, at which `rect` is clear of the others. */
function freeLevel(rect: Rect, others: Rect[], clear: number, least = -Infinity): number {
  const near = others.filter((it) => it.x < right(rect) + 4 && rect.x < right(it) + 4);
  const levels = [rect.y, ...near.flatMap((it) => [it.y - clear - rect.height, bottom(it) + clear])];
  return (
    levels
      .filter((y) => y >= least)
      .sort((one, other) => Math.abs(one - rect.y) - Math.abs(other - rect.y))
      .find((y) => !near.some((it) => overlap({ ...rect, y }, padded(it, clear - 1)))) ?? rect.y
  );
}

/** A way between two points that passes between the nodes. */
function route(start: Point, end: Point, rects: Rect[]): Point[] {
  const lane = (from: number, to: number, y: number) =>
    freeLevel({ x: from, y, width: to - from, height: 0 }, rects, SPACE.lanes);
  if (end.x - start.x < TURN) {
    const [out, into] = [start.x + 6, end.x - 12];
    const y = lane(Math.min(into, out), out, start.y);
    return [start, { x: out, y: start.y }, { x: out, y }, { x: into, y }, { x: into, y: end.y }, end];
  }
  const span = boundsOf([start, end]);
  if (!rects.some((rect) => overlap(rect, span))) return [start, end];
  const bands: [number, number][] = [];
  for (const rect of rects.toSorted((one, other) => one.x - other.x)) {
    const [from, to] = [Math.max(rect.x, start.x + TURN), Math.min(right(rect), end.x - TURN)];
    const last = bands.at(-1);
    if (from >= to) continue;
    if (last && from < last[1] + TURN) last[1] = Math.max(last[1], to);
    else bands.push([from, to]);
  }
  let y = start.y;
  const middle = bands.flatMap(([from, to]) => {
    y = lane(from, to, to === end.x - TURN ? end.y : y);
    return [
      { x: from, y },
      { x: to, y },
    ];
  });
  return [start, ...middle, end];
}
