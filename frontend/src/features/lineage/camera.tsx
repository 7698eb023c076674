import { ActionIcon, Button } from "@mantine/core";
import {
  IconArrowDown,
  IconArrowLeft,
  IconArrowRight,
  IconArrowUp,
  IconMaximize,
  IconMinus,
  IconPlus,
} from "@tabler/icons-react";
import { Panel, useReactFlow, useStore, useStoreApi, type Viewport } from "@xyflow/react";
import { type PointerEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { blocks } from "./Drawing";
import { isStart } from "./graph/model";
import { bottom, boundsOf, type Point, padded, type Rect, right } from "./layout/geometry";
import type { Layout, PlacedBox } from "./useLayout";
import { firstView, keepInSight, MARGIN, wholeView, ZOOM } from "./views";

const SIDES = [
  { words: "to the left", icon: IconArrowLeft, x: 1, y: 0 },
  { words: "above", icon: IconArrowUp, x: 0, y: 1 },
  { words: "below", icon: IconArrowDown, x: 0, y: -1 },
  { words: "to the right", icon: IconArrowRight, x: -1, y: 0 },
] as const;

/** Where a header or row is; for a wire, the one that it leads to. */
export function locate({ boxes, wires }: Layout, id?: string | null): Rect | undefined {
  const wanted = wires.find(({ wire }) => wire.id === id)?.wire.to.spot.id ?? id;
  for (const { x, y, width, cells } of boxes) {
    const cell = cells.find(({ spot }) => spot.id === wanted);
    if (cell) return { x, y: y + cell.top, width, height: cell.height };
  }
}

const nearest = (boxes: PlacedBox[], { x, y }: Point) =>
  boxes.toSorted((one, other) => Math.hypot(one.x - x, one.y - y) - Math.hypot(other.x - x, other.y - y))[0];

type Wishes = { selected: string | null; lit: Set<string> | null; at: string | null; whole: boolean };

/** Sets the first view, holds the view still when boxes move, and keeps what is selected in sight. */
export function useCamera(layout: Layout, { selected, lit, at, whole }: Wishes) {
  const flow = useReactFlow();
  const store = useStoreApi();
  const width = useStore((state) => state.width);
  const [placed, setPlaced] = useState(false);
  const shown = useRef<Layout>(null);
  const revealed = useRef("");
  /** Where the user last clicked, in the layout's own measure. */
  const touched = useRef<Point>({ x: 0, y: 0 });

  const camera = useMemo(
    () => ({
      touch(onScreen: Point) {
        touched.current = flow.screenToFlowPosition(onScreen);
      },
      reveal(rect?: Rect) {
        if (rect) flow.setViewport(keepInSight(flow.getViewport(), rect, store.getState()));
      },
      fit: () => flow.setViewport(wholeView(layout.bounds, store.getState())),
      zoom: (by: number) => flow.zoomTo(flow.getZoom() * by),
      pan({ x: byX, y: byY }: Point) {
        const { x, y, zoom } = flow.getViewport();
        flow.setViewport({ x: x + byX, y: y + byY, zoom });
      },
      /** For the address. It names a box, since the same picture can be laid out in more than one way. */
      describe({ x, y, zoom }: Viewport) {
        const { width, height } = store.getState();
        const near = nearest(layout.boxes, { x: (width / 2 - x) / zoom, y: (height / 2 - y) / zoom });
        return near
          ? [Math.round(x + near.x * zoom), Math.round(y + near.y * zoom), zoom.toFixed(3), near.box.id].join(
              "_",
            )
          : null;
      },
    }),
    [flow, store, layout],
  );

  useLayoutEffect(() => {
    if (!width || !flow.viewportInitialized) return;
    const before = shown.current;
    shown.current = layout;
    const boxOf = (id?: string) => layout.boxes.find(({ box }) => box.id === id);
    const hold = (box: Rect, x: number, y: number, zoom: number) =>
      flow.setViewport({ x: x - box.x * zoom, y: y - box.y * zoom, zoom });
    const chosen = locate(layout, selected);
    const wish = `${selected} ${width} ${Boolean(chosen)}`;

    if (before?.question !== layout.question) {
      const [, x, y, zoom, id] = at?.match(/^(-?\d{1,7})_(-?\d{1,7})_([01]\.\d{3})_(.+)$/) ?? [];
      const saved = Number(zoom) > 0 && boxOf(id);
      const { upstream } = layout.graph;
      const nearEnd = layout.boxes.toSorted((one, other) => (upstream ? other.x - one.x : one.x - other.x));
      // A term starts from many boxes, and some may lead nowhere.
      const wired = new Set(layout.graph.wires.flatMap(({ from, to }) => [from.box.id, to.box.id]));
      const starts = nearEnd.filter(({ box }) => isStart(box));
      const focus = chosen ?? starts.find(({ box }) => wired.has(box.id)) ?? starts[0] ?? nearEnd[0];
      const grows = layout.boxes.some(({ box }) => box.role === "more")
        ? upstream
          ? "left"
          : "right"
        : null;
      if (saved) hold(saved, Number(x), Number(y), Number(zoom));
      else if (whole && !chosen) camera.fit();
      else if (focus) flow.setViewport(firstView(layout.bounds, focus, store.getState(), grows));
      setPlaced(true);
    } else if (before.arrangement !== layout.arrangement) {
      const ids = new Set(layout.boxes.map(({ box }) => box.id));
      const old = nearest(
        before.boxes.filter(({ box }) => ids.has(box.id)),
        touched.current,
      );
      const anchor = boxOf(old?.box.id);
      const { x, y, zoom } = flow.getViewport();
      if (old && anchor) hold(anchor, x + old.x * zoom, y + old.y * zoom, zoom);
      else camera.fit();
    } else if (revealed.current !== wish && chosen) {
      // The details take room: show the whole path if it fits in what is left.
      const path = boundsOf(layout.boxes.filter(({ box }) => lit?.has(box.id)));
      if (lit && path.width * flow.getZoom() < width - 2 * MARGIN && flow.getZoom() > ZOOM.legible)
        camera.reveal({ ...chosen, x: path.x, width: path.width });
      camera.reveal(chosen);
    }
    revealed.current = wish;
  }, [flow, store, camera, layout, selected, lit, at, whole, width]);

  return { ...camera, placed };
}
export type Camera = ReturnType<typeof useCamera>;

/** The part of the layout that is in the window. */
function useSight() {
  const [x, y, zoom] = useStore((state) => state.transform);
  const [width, height] = [useStore((state) => state.width), useStore((state) => state.height)];
  return { x: -x / zoom, y: -y / zoom, width: width / zoom, height: height / zoom, zoom };
}

/** How many boxes reach past each of `SIDES`. */
function overflow({ boxes }: Layout, sight: Rect) {
  const count = (outside: (box: Rect) => boolean) => boxes.filter(outside).length;
  return [
    count((box) => box.x < sight.x - 1),
    count((box) => box.y < sight.y - 1),
    count((box) => bottom(box) > bottom(sight) + 1),
    count((box) => right(box) > right(sight) + 1),
  ];
}

export function OutOfSight({ layout, camera }: { layout: Layout; camera: Camera }) {
  const sight = useSight();
  const all = padded(layout.bounds, MARGIN / sight.zoom);
  const left = [sight.x - all.x, sight.y - all.y, bottom(all) - bottom(sight), right(all) - right(sight)];
  const counts = overflow(layout, sight);
  return SIDES.map(({ words, icon: Arrow, x, y }, side) => {
    const step = Math.min(left[side] ?? 0, 0.7 * (x ? sight.width : sight.height)) * sight.zoom;
    return counts[side] ? (
      <Button
        key={words}
        size="compact-xs"
        variant="light"
        leftSection={<Arrow size={13} />}
        onClick={() => camera.pan({ x: x * step, y: y * step })}
      >
        {counts[side]} {words}
      </Button>
    ) : null;
  });
}

export function Zoom({ camera }: { camera: Camera }) {
  const buttons = [
    ["Zoom in", IconPlus, () => camera.zoom(1.25)],
    ["Zoom out", IconMinus, () => camera.zoom(0.8)],
    ["Fit to the window", IconMaximize, camera.fit],
  ] as const;
  return (
    <ActionIcon.Group>
      {buttons.map(([label, Glyph, act]) => (
        <ActionIcon key={label} variant="subtle" color="gray" aria-label={label} title={label} onClick={act}>
          <Glyph size={16} />
        </ActionIcon>
      ))}
    </ActionIcon.Group>
  );
}

/** Shown while some of the picture is out of sight. */
export function MiniMap({ layout, camera }: { layout: Layout; camera: Camera }) {
  const sight = useSight();
  const boxes = useMemo(() => blocks(layout.boxes), [layout]);
  if (!overflow(layout, sight).some(Boolean)) return null;
  const { x, y, width, height } = padded(layout.bounds, 60);
  function centre({ buttons, clientX, clientY, currentTarget }: PointerEvent<SVGSVGElement>) {
    if (buttons !== 1) return;
    const to = new DOMPoint(clientX, clientY).matrixTransform(currentTarget.getScreenCTM()?.inverse());
    camera.pan({
      x: (sight.x + sight.width / 2 - to.x) * sight.zoom,
      y: (sight.y + sight.height / 2 - to.y) * sight.zoom,
    });
  }
  return (
    <Panel position={layout.graph.upstream ? "bottom-left" : "bottom-right"}>
      <svg
        className="minimap"
        role="img"
        aria-label="Mini-map"
        width={150}
        height={76}
        viewBox={`${x} ${y} ${width} ${height}`}
        onPointerDown={centre}
        onPointerMove={centre}
      >
        <path d={boxes} fill="var(--wire)" />
        <path
          d={blocks([sight])}
          fill="var(--accent)"
          fillOpacity={0.12}
          stroke="var(--accent)"
          vectorEffect="non-scaling-stroke"
        />
      </svg>
    </Panel>
  );
}
