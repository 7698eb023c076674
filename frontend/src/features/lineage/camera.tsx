import { Button } from "@mantine/core";
import { IconArrowDown, IconArrowLeft, IconArrowRight, IconArrowUp } from "@tabler/icons-react";
import { useReactFlow, useStore } from "@xyflow/react";
import { useCallback, useEffect, useState } from "react";
import { firstView, type Layout, MARGIN, type Rect } from "./layout";

const SIDES = [
  { side: "left", words: "to the left", icon: IconArrowLeft, x: 1, y: 0 },
  { side: "above", words: "above", icon: IconArrowUp, x: 0, y: 1 },
  { side: "below", words: "below", icon: IconArrowDown, x: 0, y: -1 },
  { side: "right", words: "to the right", icon: IconArrowRight, x: -1, y: 0 },
] as const;

const useScreen = () => ({
  width: useStore((state) => state.width),
  height: useStore((state) => state.height),
});

/** Where a header or row is; for a wire, the one that it leads to. */
function locate({ boxes, wires }: Layout, id: string | null): Rect | undefined {
  const wanted = wires.find(({ wire }) => wire.id === id)?.wire.to.spot.id ?? id ?? "";
  const box = boxes.find(({ spots }) => spots.has(wanted));
  const spot = box?.spots.get(wanted);
  return box && spot && { x: box.x, y: box.y + spot.top, width: box.width, height: spot.height };
}

/** Sets the first view, and keeps what is selected in sight. */
export function useCamera(layout: Layout, upstream: boolean, selected: string | null) {
  const flow = useReactFlow();
  const { width, height } = useScreen();
  const [placed, setPlaced] = useState(false);

  const reveal = useCallback(
    (id: string | null) => {
      const rect = locate(layout, id);
      if (!rect) return;
      const { x, y, zoom } = flow.getViewport();
      const keep = (offset: number, start: number, size: number, room: number) =>
        Math.max(MARGIN - start * zoom, Math.min(offset, room - MARGIN - (start + size) * zoom));
      flow.setViewport({
        x: keep(x, rect.x, rect.width, width),
        y: keep(y, rect.y, rect.height, height),
        zoom,
      });
    },
    [flow, layout, width, height],
  );

  useEffect(() => {
    if (!width || !flow.viewportInitialized) return;
    if (placed) return reveal(selected);
    const nearEnd = layout.boxes.toSorted((one, other) => (upstream ? other.x - one.x : one.x - other.x));
    const start = nearEnd.find(({ box }) => box.start || box.rows.some((row) => row.start));
    const focus = locate(layout, selected) ?? start ?? nearEnd[0];
    if (focus) flow.setViewport(firstView(layout, focus, { width, height }));
    setPlaced(true);
  }, [flow, layout, upstream, selected, width, height, placed, reveal]);

  return { placed, reveal };
}

/** How many boxes reach past each side of the window. */
export function useOverflow({ boxes }: Layout) {
  const { width, height } = useScreen();
  const [x, y, zoom] = useStore((state) => state.transform);
  const count = (outside: (box: Rect) => boolean) => boxes.filter(outside).length;
  return {
    left: count((box) => x + box.x * zoom < -1),
    above: count((box) => y + box.y * zoom < -1),
    below: count((box) => y + (box.y + box.height) * zoom > height + 1),
    right: count((box) => x + (box.x + box.width) * zoom > width + 1),
  };
}

export function Beyond({ layout }: { layout: Layout }) {
  const flow = useReactFlow();
  const { width, height } = useScreen();
  const overflow = useOverflow(layout);
  function slide(towardX: number, towardY: number) {
    const { x, y, zoom } = flow.getViewport();
    const move = (offset: number, toward: number, room: number, whole: number) =>
      toward
        ? Math.min(MARGIN, Math.max(room - MARGIN - whole * zoom, offset + toward * room * 0.7))
        : offset;
    const view = {
      x: move(x, towardX, width, layout.width),
      y: move(y, towardY, height, layout.height),
      zoom,
    };
    flow.setViewport(view, { duration: 250, interpolate: "linear" });
  }
  return SIDES.filter(({ side }) => overflow[side] > 0).map(({ side, words, icon: Arrow, x, y }) => (
    <Button key={side} size="compact-xs" leftSection={<Arrow size={13} />} onClick={() => slide(x, y)}>
      {overflow[side]} more {words}
    </Button>
  ));
}
