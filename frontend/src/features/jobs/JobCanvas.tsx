import "./canvas.css";
import { useQuery } from "@tanstack/react-query";
import {
  BaseEdge,
  Controls,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  type Node,
  type NodeProps,
  ReactFlow,
} from "@xyflow/react";
import { useMemo } from "react";
import { Link } from "react-router";
import { api, unwrap } from "@/api/client";
import { byId, useAsset } from "@/api/queries";
import type { Canvas } from "@/api/types";
import { structured } from "@/features/assets/attributes";
import { AssetTile } from "@/features/assets/icons";
import { assetUrl } from "@/features/assets/links";
import { Anchors, ARROW, READ_ONLY } from "@/ui/diagram";
import { Loaded } from "@/ui/states";

const ICON = 48;
const USUAL_WIDTH = 940;
const DASHES: Record<string, string> = { reference: "6 4", reject: "2 4" };

type Point = { x: number; y: number };
type StageNode = Node<Canvas["stages"][number]>;
type NoteNode = Node<{ text: string }>;
type LinkEdge = Edge<{ id: number; name: string; kind: string; from: Point; to: Point }>;

export default function JobCanvas({ job }: { job: number }) {
  const query = useQuery({
    queryKey: ["canvas", job],
    queryFn: () => unwrap(api.GET("/api/v1/assets/{id}/canvas/", byId(job))),
  });
  return (
    <Loaded query={query}>
      {(canvas) => canvas.stages.length > 0 && <Drawing key={JSON.stringify(canvas)} canvas={canvas} />}
    </Loaded>
  );
}

function Drawing({ canvas }: { canvas: Canvas }) {
  const { nodes, edges, height } = useMemo(() => arrange(canvas), [canvas]);
  return (
    <section className="card canvas" style={{ height }} aria-label="Job canvas">
      <ReactFlow
        {...READ_ONLY}
        defaultNodes={nodes}
        defaultEdges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        fitView
        fitViewOptions={{ maxZoom: 1, padding: { x: "44px", y: "28px" } }}
        zoomOnScroll={false}
        preventScrolling={false}
      >
        <Controls showInteractive={false} position="bottom-right" orientation="horizontal" />
      </ReactFlow>
    </section>
  );
}

function arrange({ stages, links, annotations }: Canvas) {
  // Stages that the export does not place stand in a row under the rest.
  const floor = Math.max(0, ...stages.map((stage) => stage.y ?? 0)) + 120;
  const places = new Map(stages.map(({ id, x, y }, index) => [id, { x: x ?? index * 170, y: y ?? floor }]));
  const nodes: (StageNode | NoteNode)[] = [
    ...annotations.map(({ text, x, y, width, height }, index) => ({
      id: `note-${index}`,
      type: "note",
      position: { x, y },
      width,
      height,
      zIndex: -1,
      data: { text },
    })),
    ...stages.map((stage) => ({
      id: String(stage.id),
      type: "stage",
      position: places.get(stage.id) as Point,
      data: stage,
    })),
  ];
  // A link that is only named after its stage needs no label.
  const names = new Map(stages.map(({ id, name }) => [id, name]));
  const edges = links.flatMap(({ id, name, kind, source, target }): LinkEdge[] => {
    const from = places.get(source);
    const to = target === null ? undefined : places.get(target);
    if (!from || !to) return [];
    return [
      {
        id: `${id}-${target}`,
        type: "link",
        source: String(source),
        target: String(target),
        markerEnd: ARROW,
        data: { id, name: name.replace(/ \d+$/, "") === names.get(source) ? "" : name, kind, from, to },
      },
    ];
  });
  const top = Math.min(...nodes.map((node) => node.position.y));
  const bottom = Math.max(...nodes.map((node) => node.position.y + (node.height ?? ICON + 24)));
  // A tall design gets the height at which it can be read, as far as its width leaves use for it.
  const lefts = nodes.map((node) => node.position.x);
  const zoom = Math.min(1, USUAL_WIDTH / (Math.max(...lefts) - Math.min(...lefts) + ICON));
  return { nodes, edges, height: Math.min(960, Math.max(220, (bottom - top) * zoom + 70)) };
}

/** Where the line between two icons leaves the first: at its side, or under its name. */
function exit(from: Point, to: Point): Point {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const half = ICON / 2;
  const share = Math.min(0.45, (half + 4) / Math.abs(dx), (half + (dy > 0 ? 22 : 4)) / Math.abs(dy));
  return { x: from.x + half + dx * share, y: from.y + half + dy * share };
}

function StageTile({ stage: { id, kind } }: { stage: StageNode["data"] }) {
  const { data } = useAsset(kind === "activity" ? id : 0);
  return (
    <AssetTile asset={{ type: "stage", kind, activity: data && structured(data).activity }} size={ICON} />
  );
}

/** When a sequence goes on along a link tells more than the link's name. */
function Trigger({ id, name, room }: { id: number; name: string; room: number }) {
  const { data } = useAsset(id);
  const when = (data && structured(data).constraint) || name;
  return (
    <span className="canvas-trigger clip" style={{ maxWidth: room }} title={`${name}: ${when}`}>
      {when}
    </span>
  );
}

const NODE_TYPES = {
  stage: ({ data }: NodeProps<StageNode>) => (
    <Link to={assetUrl(data.id)} className="canvas-stage" title={data.stage_type}>
      <StageTile stage={data} />
      <span className="canvas-name">
        {data.name
          .split(/(?<=_)/)
          .flatMap((word, index, words) => [word, <wbr key={words.slice(0, index + 1).join("")} />])}
      </span>
      <Anchors />
    </Link>
  ),
  note: ({ data }: NodeProps<NoteNode>) => <div className="canvas-note prose">{data.text}</div>,
};

const EDGE_TYPES = {
  link: ({ data, markerEnd }: EdgeProps<LinkEdge>) => {
    if (!data) return null;
    const [start, end] = [exit(data.from, data.to), exit(data.to, data.from)];
    const level = Math.abs(start.y - end.y) < 24;
    // On a slope the name keeps to the lower end, away from the name that hangs under the upper stage.
    const share = level ? 0.5 : end.y < start.y ? 0.36 : 0.6;
    const room = Math.min(220, Math.max(64, Math.abs(end.x - start.x) - 12));
    const middle = `translate(${start.x + (end.x - start.x) * share}px, ${start.y + (end.y - start.y) * share}px)`;
    return (
      <>
        <BaseEdge
          path={`M${start.x} ${start.y}L${end.x} ${end.y}`}
          markerEnd={markerEnd}
          style={{ strokeDasharray: DASHES[data.kind] }}
        />
        <EdgeLabelRenderer>
          <Link
            hidden={!data.name && data.kind !== "trigger"}
            to={assetUrl(data.id)}
            className="canvas-link"
            title={`${data.name}, a ${data.kind} link`}
            style={{ transform: `translate(-50%, ${level ? "calc(-100% - 4px)" : "-50%"}) ${middle}` }}
          >
            {data.kind === "trigger" ? <Trigger id={data.id} name={data.name} room={room} /> : data.name}
          </Link>
        </EdgeLabelRenderer>
      </>
    );
  },
};
