import { groupBy, remember } from "../groups";
import { copyInto, extentOf, type Link, type Node, type Options, type Placed, type Point } from "./geometry";
import { grow } from "./growth";
import { arrange } from "./layers";

export type Plan = Options & {
  nodes: Node[];
  links: Link[];
  /** The least width of each frame. */
  frames: Map<string, number>;
  /** The `outer` of an earlier layout, whose nodes are to stay where they are. */
  before?: Placed;
};

const INSET = { top: 38, bottom: 14, side: 12 };

/** Lays out the inside of each frame, and then the frames among the other nodes. */
export function layOut({ nodes, links, frames, before, ...options }: Plan): Placed & { outer: Placed } {
  const frameOf = new Map(nodes.map(({ id, frame }) => [id, frame]));
  const members = groupBy(nodes, ({ frame }) => frame);
  const innerLinks = new Map<string, Link[]>();
  const ports = new Set<string>();
  /** A link crosses a frame's edge at a port: a node of no size in its first or last column. */
  function cross(link: Link, frame: string, side: "left" | "right") {
    const id = `${frame} ${side} ${link.port}`;
    if (!ports.has(id)) members.get(frame)?.push({ id, width: 0, height: 0, side });
    ports.add(id);
    const inner = side === "left" ? { from: id, fromY: 0 } : { to: id, toY: 0 };
    remember(innerLinks, frame, () => []).push({ ...link, ...inner, id: `${link.id} ${side}` });
    return id;
  }
  const crossings = links.flatMap((link) => {
    const [source, target] = [frameOf.get(link.from), frameOf.get(link.to)];
    if (source && source === target) {
      remember(innerLinks, source, () => []).push(link);
      return [];
    }
    const [exit, entry] = [source && cross(link, source, "right"), target && cross(link, target, "left")];
    return [{ link, from: source ?? link.from, to: target ?? link.to, exit, entry }];
  });

  const insides = new Map<string, Placed>();
  const portLevels = new Map<string | undefined, number>();
  const outerNodes = [...(members.get(undefined) ?? [])];
  for (const [id, least] of frames) {
    const inner = arrange(members.get(id) ?? [], innerLinks.get(id) ?? [], options);
    const { x, y, width, height } = extentOf(inner);
    const wide = Math.max(least, width + 2 * INSET.side);
    const inside: Placed = { rects: new Map(), routes: new Map() };
    copyInto(inside, inner, { x: Math.round((wide - width) / 2) - x, y: INSET.top - y });
    for (const [port, rect] of inside.rects) if (ports.has(port)) portLevels.set(port, rect.y);
    insides.set(id, inside);
    outerNodes.push({ id, width: wide, height: height + INSET.top + INSET.bottom });
  }

  const outerLinks = crossings.map(({ link, from, to, exit, entry }) => ({
    ...link,
    from,
    to,
    fromY: portLevels.get(exit) ?? link.fromY,
    toY: portLevels.get(entry) ?? link.toY,
  }));
  const outerOptions = { ...options, roots: options.roots.map((id) => frameOf.get(id) ?? id) };
  const outer = before
    ? grow(outerNodes, outerLinks, outerOptions, before)
    : arrange(outerNodes, outerLinks, outerOptions);

  const whole: Placed = { rects: new Map(outer.rects), routes: new Map(outer.routes) };
  for (const [id, inside] of insides) copyInto(whole, inside, outer.rects.get(id) as Point);
  const routes = links.map(({ id }): [string, Point[]] => [
    id,
    [`${id} right`, id, `${id} left`].flatMap((part) => whole.routes.get(part) ?? []),
  ]);
  return { rects: whole.rects, routes: new Map(routes), outer };
}
