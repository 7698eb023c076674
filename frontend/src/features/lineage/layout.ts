import type { ELK, ElkExtendedEdge, ElkNode } from "elkjs/lib/elk-api";
import type { Box, Frame, Graph, Wire } from "./graph";
import { groupBy } from "./lookup";
import { type Measured, measure, type TextWidth } from "./measure";

export type Point = { x: number; y: number };
export type Rect = Point & { width: number; height: number };
export type Layout = {
  boxes: (Rect & Measured & { box: Box })[];
  frames: (Rect & Frame)[];
  wires: { wire: Wire; points: Point[] }[];
  width: number;
  height: number;
};

// Nested graphs do not inherit these.
const SPACING = {
  // Right-angled routes share their upright parts, which reads as edges that are not there.
  "elk.edgeRouting": "POLYLINE",
  "elk.spacing.nodeNode": "22",
  "elk.spacing.edgeEdge": "7",
  "elk.spacing.edgeNode": "14",

  "elk.layered.spacing.edgeNodeBetweenLayers": "14",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "7",
  "elk.layered.nodePlacement.bk.fixedAlignment": "BALANCED",
};

const OPTIONS = {
  "elk.algorithm": "layered",
  "elk.direction": "RIGHT",
  "elk.hierarchyHandling": "INCLUDE_CHILDREN",
  "elk.separateConnectedComponents": "false",
  "elk.json.shapeCoords": "ROOT",
  "elk.json.edgeCoords": "ROOT",
  "elk.padding": "[top=0,left=0,bottom=0,right=0]",
};

export async function layOut(graph: Graph, elk: ELK, textWidth: TextWidth): Promise<Layout> {
  // The mark on an uncertain or operational wire needs room.
  const between = graph.wires.every((wire) => wire.certainty === "exact" && !wire.operational) ? "28" : "56";
  const spacing = { ...SPACING, "elk.layered.spacing.nodeNodeBetweenLayers": between };
  const sized = graph.boxes.map((box) => ({ box, ...measure(box, textWidth) }));
  const edges = graph.wires.map(({ id, from, to }) => ({
    id,
    sources: [`${from.spot.id}>`],
    targets: [`>${to.spot.id}`],
  }));
  const used = new Set(edges.flatMap((edge) => [...edge.sources, ...edge.targets]));

  const nodeOf = ({ box, width, height, spots }: (typeof sized)[number]): ElkNode => ({
    id: box.id,
    width,
    height,
    layoutOptions: { "elk.portConstraints": "FIXED_POS" },
    ports: [...spots]
      .flatMap(([id, { anchor: y }]) => [
        { id: `>${id}`, x: 0, y, layoutOptions: { "elk.port.side": "WEST" } },
        { id: `${id}>`, x: width, y, layoutOptions: { "elk.port.side": "EAST" } },
      ])
      .filter((port) => used.has(port.id)),
  });

  const groups = groupBy(sized, ({ box }) => box.frame);
  const children = [...groups].flatMap(([frame, members]): ElkNode[] => {
    if (!frame) return members.map(nodeOf);
    // Wide enough for the job's name, even around a single box.
    const spare = Math.max(
      0,
      textWidth(`${frame.job.name}  ${frame.instance}`, "600 12.5px") +
        24 -
        members.reduce((most, { width }) => Math.max(most, width), 0),
    );
    const right = 10 + (members.length === 1 ? spare : 0);
    const layoutOptions = { ...spacing, "elk.padding": `[top=36,left=10,bottom=12,right=${right}]` };
    return [{ id: frame.id, layoutOptions, children: members.map(nodeOf) }];
  });

  const root: ElkNode = await elk.layout({
    id: "root",
    layoutOptions: { ...OPTIONS, ...spacing },
    children,
    edges,
  });
  const placed = new Map(
    (root.children ?? []).flatMap((node) => [node, ...(node.children ?? [])]).map((node) => [node.id, node]),
  );
  const rect = (id: string): Rect => {
    const { x = 0, y = 0, width = 0, height = 0 } = placed.get(id) ?? {};
    return { x, y, width, height };
  };
  const routes = new Map(root.edges?.map((edge) => [edge.id, route(edge)]));
  return {
    boxes: sized.map((item) => ({ ...item, ...rect(item.box.id) })),
    frames: [...groups.keys()].flatMap((frame) => (frame ? [{ ...frame, ...rect(frame.id) }] : [])),
    wires: graph.wires.map((wire) => ({ wire, points: routes.get(wire.id) ?? [] })),
    width: root.width ?? 0,
    height: root.height ?? 0,
  };
}

const route = ({ sections = [] }: ElkExtendedEdge) =>
  sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint]);

/** An SVG path along `points`: it flows from one to the next, unless it has to turn back. */
export function wirePath(points: Point[]): string {
  if (points.some((point, index) => point.x < (points[index - 1] ?? point).x)) return loopPath(points);
  return points
    .map((point, index) => {
      const before = points[index - 1];
      if (!before) return `M${point.x} ${point.y}`;
      // The last stretch is level, to carry the arrowhead.
      const end = index < points.length - 1 ? point.x : Math.max(before.x, point.x - 8);
      const middle = (before.x + end) / 2;
      return `C${middle} ${before.y} ${middle} ${point.y} ${end} ${point.y}H${point.x}`;
    })
    .join("");
}

const CLEARANCE = 17;

/** Goes round the boxes at rounded right angles, and leaves and arrives level. */
function loopPath(points: Point[]): string {
  const [first, last] = [points[0] as Point, points.at(-1) as Point];
  // Bends that the router leaves hard against either box are moved clear of it.
  const clear = points.map(({ x, y }, index) => {
    if (index === 0 || index === points.length - 1) return { x, y };
    if (x >= first.x && x < first.x + CLEARANCE) return { x: first.x + CLEARANCE, y };
    return { x: x <= last.x && x > last.x - CLEARANCE ? last.x - CLEARANCE : x, y };
  });
  const corners = clear.flatMap((point, index) => {
    const before = clear[index - 1];
    if (!before || before.x === point.x || before.y === point.y) return [point];
    return [index < points.length - 1 ? { x: point.x, y: before.y } : { x: before.x, y: point.y }, point];
  });
  const toward = (corner: Point, other: Point) => {
    const length = Math.hypot(other.x - corner.x, other.y - corner.y) || 1;
    const share = Math.min(8, length / 2) / length;
    return `${corner.x + (other.x - corner.x) * share} ${corner.y + (other.y - corner.y) * share}`;
  };
  return corners
    .map((point, index) => {
      const [before, after] = [corners[index - 1], corners[index + 1]];
      if (!before || !after) return `${before ? "L" : "M"}${point.x} ${point.y}`;
      return `L${toward(point, before)}Q${point.x} ${point.y} ${toward(point, after)}`;
    })
    .join("");
}

/** Seeing the whole is worth smaller text than seeing a part is. */
const ZOOM = { leastForWhole: 0.75, forPart: 0.88, most: 1.1 };
export const MARGIN = 20;

/** Shows everything when that is legible; otherwise as much as is, around `focus`. */
export function firstView(
  layout: Pick<Layout, "width" | "height">,
  focus: Rect,
  screen: { width: number; height: number },
) {
  const fit = Math.min(
    (screen.width - 2 * MARGIN) / layout.width,
    (screen.height - 2 * MARGIN) / layout.height,
  );
  const zoom = fit < ZOOM.leastForWhole ? ZOOM.forPart : Math.min(ZOOM.most, fit);
  function offset(room: number, whole: number, start: number, size: number) {
    if (whole * zoom <= room - 2 * MARGIN + 1) return (room - whole * zoom) / 2;
    const centred = Math.max(room / 2 - (start + size / 2) * zoom, MARGIN - start * zoom);
    return Math.min(MARGIN, Math.max(room - MARGIN - whole * zoom, centred));
  }
  return {
    x: offset(screen.width, layout.width, focus.x, focus.width),
    y: offset(screen.height, layout.height, focus.y, focus.height),
    zoom,
  };
}
