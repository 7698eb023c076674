import "./picture.css";
import { Background, Controls, MiniMap, ReactFlow, ReactFlowProvider } from "@xyflow/react";
import { useMemo } from "react";
import type { Lineage } from "@/api/types";
import { ARROW, READ_ONLY } from "@/ui/diagram";
import { useUrlState } from "@/ui/hooks";
import { Loaded } from "@/ui/states";
import { Beyond, useCamera, useOverflow } from "./camera";
import { buildGraph, type Graph } from "./graph";
import { Inspector } from "./Inspector";
import { Legend } from "./Legend";
import type { Layout } from "./layout";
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
        <Loaded query={layout}>
          {(data) => (
            <ReactFlowProvider>
              <Drawing
                graph={graph}
                layout={data}
                upstream={report.direction === "upstream"}
                selected={selected}
                select={select}
              />
            </ReactFlowProvider>
          )}
        </Loaded>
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
  graph: Graph;
  layout: Layout;
  upstream: boolean;
  selected: string | null;
  select: (id: string | null) => void;
};

function Drawing({ graph, layout, upstream, selected, select }: Props) {
  const { nodes, edges } = useMemo(() => toFlow(layout), [layout]);
  const { placed, reveal } = useCamera(layout, upstream, selected);
  return (
    <Selection value={{ selected, select, reveal }}>
      <div className="grow picture-canvas">
        <ReactFlow
          {...READ_ONLY}
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          panOnScroll
          style={{ opacity: placed ? 1 : 0 }}
          onEdgeClick={(_event, edge) => select(edge.id)}
          onPaneClick={() => selected && select(null)}
        >
          <Background gap={20} />
          <Overview layout={layout} />
        </ReactFlow>
      </div>
      <div className="row wrap picture-foot">
        <Controls showInteractive={false} orientation="horizontal" />
        <Legend graph={graph} />
        <span className="grow clip">{!selected && "Click a column or a line for its proof."}</span>
        <Beyond layout={layout} />
      </div>
    </Selection>
  );
}

function Overview({ layout }: { layout: Layout }) {
  if (!Object.values(useOverflow(layout)).some(Boolean)) return null;
  return (
    <MiniMap
      pannable
      zoomable
      style={{ width: 150, height: 64 }}
      nodeColor={(node) => (node.type === "frame" ? "var(--process-soft)" : "var(--wire)")}
    />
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
      ...frames.map((frame) => node(frame.id, "frame", -1, frame)),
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
