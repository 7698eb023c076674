import "./picture.css";
import { Button } from "@mantine/core";
import { IconArrowLeft, IconArrowRight } from "@tabler/icons-react";
import { Background, Controls, MiniMap, Panel, ReactFlow, useReactFlow, useStore } from "@xyflow/react";
import { useEffect, useMemo, useRef, useState } from "react";
import type { Lineage } from "@/api/types";
import { ARROW, READ_ONLY } from "@/ui/diagram";
import { useUrlState } from "@/ui/hooks";
import { Loaded } from "@/ui/states";
import { buildGraph } from "./graph";
import { Inspector } from "./Inspector";
import { Legend } from "./Legend";
import { firstView, type Layout } from "./layout";
import type { Lookup } from "./lookup";
import { EDGE_TYPES, NODE_TYPES, Selection } from "./shapes";
import { useLayout } from "./useLayout";

export default function Picture({ report, names }: { report: Lineage; names: Lookup }) {
  const graph = useMemo(() => buildGraph(report, names), [report, names]);
  const layout = useLayout(graph);
  const [params, change] = useUrlState();
  const selected = params.get("select");
  const select = (id: string | null) => change({ select: id }, { replace: true });
  return (
    <div className="picture">
      <section className="grow picture-main" aria-label="Lineage picture">
        <div className="grow picture-canvas">
          <Selection value={{ selected, select }}>
            <Loaded query={layout}>
              {(data) => <Drawing layout={data} report={report} selected={selected} select={select} />}
            </Loaded>
          </Selection>
        </div>
        <div className="row picture-foot">
          <Legend graph={graph} />
          <span className="clip">Click a column or a line for its proof. Drag to move.</span>
        </div>
      </section>
      <Inspector
        graph={graph}
        selected={selected}
        report={report}
        names={names}
        onClose={() => select(null)}
      />
    </div>
  );
}

type Props = {
  layout: Layout;
  report: Lineage;
  selected: string | null;
  select: (id: string | null) => void;
};

function Drawing({ layout, report, selected, select }: Props) {
  const { nodes, edges } = useMemo(() => toFlow(layout), [layout]);
  const [placed, setPlaced] = useState(false);
  return (
    <ReactFlow
      {...READ_ONLY}
      defaultNodes={nodes}
      defaultEdges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      panOnScroll
      style={{ opacity: placed ? 1 : 0 }}
      onEdgeClick={(_event, edge) => select(edge.id)}
      onPaneClick={() => selected && select(null)}
    >
      <Background gap={20} />
      <Controls showInteractive={false} orientation="horizontal" />
      <Camera
        layout={layout}
        upstream={report.direction === "upstream"}
        selected={selected}
        onPlaced={setPlaced}
      />
    </ReactFlow>
  );
}

function toFlow({ boxes, frames, wires }: Layout) {
  const node = <T extends Layout["boxes" | "frames"][number]>(
    id: string,
    type: string,
    zIndex: number,
    data: T,
  ) => ({
    id,
    type,
    zIndex,
    data,
    position: { x: data.x, y: data.y },
    width: data.width,
    height: data.height,
  });
  // Left to right, which is then the order of the Tab key.
  const ordered = boxes.toSorted((one, other) => one.x - other.x || one.y - other.y);
  return {
    nodes: [
      ...frames.map((frame) => node(`job${frame.job.id}`, "frame", -1, frame)),
      ...ordered.map((box) => node(box.box.id, "box", 1, box)),
    ],
    edges: wires.map((data) => {
      const { id, from, to } = data.wire;
      return {
        id,
        type: "wire",
        source: from.box.id,
        target: to.box.id,
        markerEnd: ARROW,
        data,
        ariaLabel: `${from.box.title} to ${to.box.title}`,
      };
    }),
  };
}

type CameraProps = {
  layout: Layout;
  upstream: boolean;
  selected: string | null;
  onPlaced: (placed: boolean) => void;
};

/** Sets the first view, keeps the selection in sight, and says what lies outside the window. */
function Camera({ layout, upstream, selected, onPlaced }: CameraProps) {
  const flow = useReactFlow();
  const width = useStore((state) => state.width);
  const height = useStore((state) => state.height);
  const [x, y, zoom] = useStore((state) => state.transform);
  const placed = useRef(false);

  useEffect(() => {
    if (!width || !flow.viewportInitialized) return;
    const { boxes, wires } = layout;
    const chosenId = wires.find(({ wire }) => wire.id === selected)?.wire.to.spot.id ?? selected ?? "";
    const chosen = boxes.find(({ spots }) => spots.has(chosenId));
    if (!placed.current) {
      const nearEnd = boxes.toSorted((one, other) => (upstream ? other.x - one.x : one.x - other.x));
      const focus =
        chosen ?? nearEnd.find(({ box }) => box.start || box.rows.some((row) => row.start)) ?? nearEnd[0];
      if (focus) flow.setViewport(firstView(layout, focus, { width, height }));
      placed.current = true;
      onPlaced(true);
    } else if (chosen) {
      const view = flow.getViewport();
      const covered = view.x + (chosen.x + chosen.width) * view.zoom + 18 - width;
      if (covered > 0) flow.setViewport({ ...view, x: view.x - covered });
    }
  }, [flow, layout, upstream, selected, width, height, onPlaced]);

  const left = layout.boxes.filter((box) => x + box.x * zoom < -1).length;
  const right = layout.boxes.filter((box) => x + (box.x + box.width) * zoom > width + 1).length;
  const tall = y < -1 || y + layout.height * zoom > height + 1;
  const slide = (by: number) =>
    flow.setViewport({ x: x + by, y, zoom }, { duration: 250, interpolate: "linear" });
  const stride = width * 0.7;
  return (
    <>
      {left > 0 && (
        <Panel position="top-left">
          <Button
            variant="default"
            size="xs"
            leftSection={<IconArrowLeft size={14} />}
            onClick={() => slide(Math.min(stride, 18 - x))}
          >
            {left} more to the left
          </Button>
        </Panel>
      )}
      {right > 0 && (
        <Panel position="top-right">
          <Button
            variant="default"
            size="xs"
            rightSection={<IconArrowRight size={14} />}
            onClick={() => slide(-Math.min(stride, x + layout.width * zoom + 18 - width))}
          >
            {right} more to the right
          </Button>
        </Panel>
      )}
      {(left > 0 || right > 0 || tall) && (
        <MiniMap
          pannable
          zoomable
          style={{ width: 170, height: 80 }}
          nodeColor={(node) => (node.type === "frame" ? "var(--process-soft)" : "var(--wire)")}
        />
      )}
    </>
  );
}
