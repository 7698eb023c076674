export type Point = { x: number; y: number };
export type Size = { width: number; height: number };
export type Rect = Point & Size;

/** `side` holds a node in the first or last column. */
export type Node = Size & { id: string; frame?: string; side?: "left" | "right" };
/**
 * `fromY` and `toY` are measured from the tops of the nodes. Links of one `port` may share a lane,
 * as may those of one `kind` that lead back between the same two nodes.
 */
export type Link = {
  id: string;
  from: string;
  to: string;
  fromY: number;
  toY: number;
  port: string;
  kind?: string;
};
export type Placed = { rects: Map<string, Rect>; routes: Map<string, Point[]> };
export type Options = { upstream: boolean; roots: string[]; gap: number };

export const SPACE = { boxes: 20, lanes: 8, loop: 14 };

export const right = (rect: Rect) => rect.x + rect.width;
export const bottom = (rect: Rect) => rect.y + rect.height;
export const shifted = <T extends Point>(it: T, by: Point): T => ({ ...it, x: it.x + by.x, y: it.y + by.y });
export const overlap = (one: Rect, other: Rect) =>
  one.x < right(other) && other.x < right(one) && one.y < bottom(other) && other.y < bottom(one);
export const padded = ({ x, y, width, height }: Rect, by: number): Rect => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});

export function boundsOf(shapes: Iterable<Point & Partial<Size>>): Rect {
  let [left, top, far, low] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width = 0, height = 0 } of shapes) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    far = Math.max(far, x + width);
    low = Math.max(low, y + height);
  }
  if (left > far) return { x: 0, y: 0, width: 0, height: 0 };
  return { x: left, y: top, width: far - left, height: low - top };
}

export const extentOf = ({ rects, routes }: Placed) =>
  boundsOf([...rects.values(), ...[...routes.values()].flat()]);

export function copyInto(whole: Placed, part: Placed, by: Point) {
  for (const [id, rect] of part.rects) whole.rects.set(id, shifted(rect, by));
  for (const [id, points] of part.routes)
    whole.routes.set(
      id,
      points.map((point) => shifted(point, by)),
    );
}

/** The middle of a wire's first slant to the right, where it has parted from others; else of its longest level. */
export function midway(points: Point[]): Point {
  const stretches = points.slice(1).map((to, index) => {
    const from = points[index] as Point;
    return { ...from, run: to.x - from.x, rise: to.y - from.y };
  });
  const level = ({ run, rise }: { run: number; rise: number }) => (rise ? 0 : Math.abs(run));
  const { x, y, run, rise } =
    stretches.find(({ run, rise }) => run > 30 && rise) ??
    stretches.reduce((one, other) => (level(other) > level(one) ? other : one));
  return { x: x + run / 2 - 4, y: y + rise / 2 };
}

/** An SVG path that flows from point to point, and turns back between two that are one above the other. */
export function wirePath(points: Point[]): string {
  let heading = 1;
  return points
    .map(({ x, y }, index) => {
      const before = points[index - 1];
      if (!before) return `M${x} ${y}`;
      if (x === before.x && y !== before.y) {
        const down = Math.sign(y - before.y) * Math.min(9, Math.abs(y - before.y) / 2);
        const out = heading * Math.abs(down);
        return `q${out} 0 ${out} ${down}V${y - down}q0 ${down} ${-out} ${down}`;
      }
      heading = Math.sign(x - before.x) || heading;
      if (y === before.y) return `H${x}`;
      // The last stretch is level, to carry the arrowhead.
      const end = x - heading * Math.min(8, Math.abs(x - before.x) / 2);
      const middle = (before.x + end) / 2;
      return `C${middle} ${before.y} ${middle} ${y} ${end} ${y}H${x}`;
    })
    .join("");
}
