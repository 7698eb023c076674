import type { Point } from "./layout/geometry";
import type { Layout } from "./useLayout";

export const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** The header or row that an arrow key leads to: sideways along a wire if there is one, else the nearest that way. */
export function neighbour({ boxes, wires }: Layout, id: string, way: Point): string | undefined {
  const [near, far] = way.x > 0 ? (["from", "to"] as const) : (["to", "from"] as const);
  const joined = wires.find(({ wire }) => way.x && wire[near].spot.id === id && wire[far].spot.id !== id);
  if (joined) return joined.wire[far].spot.id;
  const places = boxes.flatMap(({ x, y, width, cells }) =>
    cells.map(({ spot, anchor }) => ({ id: spot.id, x: x + width / 2, y: y + anchor })),
  );
  const here = places.find((place) => place.id === id);
  if (!here) return undefined;
  return places
    .map(({ id, x, y }) => ({
      id,
      along: (x - here.x) * way.x + (y - here.y) * way.y,
      aside: Math.abs((x - here.x) * way.y + (y - here.y) * way.x),
    }))
    .filter(({ along }) => along > (way.x ? 80 : 0))
    .sort((one, other) => one.along + 4 * one.aside - other.along - 4 * other.aside)[0]?.id;
}
