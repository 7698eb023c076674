import type { Point, Rect, Size } from "./layout/geometry";

type View = Point & { zoom: number };

/** Seeing the whole is worth smaller text than seeing a part is. */
export const ZOOM = { least: 0.002, legible: 0.3, leastForWhole: 0.66, forPart: 0.85, most: 1.1 };
export const MARGIN = 20;

export function wholeView(all: Rect, screen: Size): View {
  const zoom = Math.min(
    ZOOM.most,
    (screen.width - 2 * MARGIN) / all.width,
    (screen.height - 2 * MARGIN) / all.height,
  );
  return {
    x: (screen.width - all.width * zoom) / 2 - all.x * zoom,
    y: (screen.height - all.height * zoom) / 2 - all.y * zoom,
    zoom,
  };
}

/** Shows everything when that is legible; otherwise as much as is, around `focus`. Spare room goes where it `grows`. */
export function firstView(all: Rect, focus: Rect, screen: Size, grows: "left" | "right" | null): View {
  const whole = wholeView(all, screen).zoom;
  const zoom = whole < ZOOM.leastForWhole ? ZOOM.forPart : whole;
  function offset(axis: "x" | "y", size: "width" | "height", share = 0.5) {
    const spare = screen[size] - 2 * MARGIN - all[size] * zoom;
    const start = (focus[axis] - all[axis]) * zoom;
    const centred = Math.max((screen[size] - focus[size] * zoom) / 2, MARGIN) - start;
    // Boxes are named at their tops, so the top is shown whenever the focus still fits below it.
    const fromTop = axis === "y" && 2 * MARGIN + start + focus.height * zoom <= screen.height;
    if (spare <= -1 && fromTop) return MARGIN - all.y * zoom;
    const edge = spare > -1 ? MARGIN + spare * share : Math.min(MARGIN, Math.max(MARGIN + spare, centred));
    return edge - all[axis] * zoom;
  }
  return { x: offset("x", "width", grows ? Number(grows === "left") : 0.5), y: offset("y", "height"), zoom };
}

/** Moves the view as little as brings `rect` into it; from too far out to read, it closes in. */
export function keepInSight({ x, y, zoom }: View, rect: Rect, screen: Size): View {
  if (zoom <= ZOOM.legible) {
    const centre = (room: number, start: number, size: number) =>
      room / 2 - (start + size / 2) * ZOOM.forPart;
    return {
      x: centre(screen.width, rect.x, rect.width),
      y: centre(screen.height, rect.y, rect.height),
      zoom: ZOOM.forPart,
    };
  }
  const keep = (offset: number, start: number, size: number, room: number) =>
    Math.max(MARGIN - start * zoom, Math.min(offset, room - MARGIN - (start + size) * zoom));
  return {
    x: keep(x, rect.x, rect.width, screen.width),
    y: keep(y, rect.y, rect.height, screen.height),
    zoom,
  };
}
