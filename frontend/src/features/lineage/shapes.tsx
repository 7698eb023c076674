import { IconAlertTriangle } from "@tabler/icons-react";
import { BaseEdge, type Edge, type EdgeProps, type Node, type NodeProps, useStore } from "@xyflow/react";
import { createContext, type ReactNode, use } from "react";
import { AssetTile, look } from "@/features/assets/icons";
import { AssetLink } from "@/features/assets/links";
import { Anchors } from "@/ui/diagram";
import type { Spot } from "./graph";
import { type Layout, wirePath } from "./layout";
import { CERTAINTY, KIND, OPERATIONAL } from "./words";

export const Selection = createContext({
  selected: null as string | null,
  select: (_id: string) => {},
  reveal: (_id: string) => {},
});

function BoxShape({ data: { box, spots } }: NodeProps<Node<Layout["boxes"][number]>>) {
  const { selected, select, reveal } = use(Selection);
  const button = (spot: Spot & { start: boolean }, className: string, name: ReactNode) => {
    const { height, notes = [] } = spots.get(spot.id) ?? {};
    return (
      <button
        key={spot.id}
        type="button"
        className={`bare spot ${className}`}
        style={{ height }}
        data-start={spot.start}
        aria-pressed={selected === spot.id}
        onClick={() => select(spot.id)}
        onFocus={(event) => event.currentTarget.matches(":focus-visible") && reveal(spot.id)}
      >
        <span className="row spot-name">
          {name}
          {spot.gap && (
            <IconAlertTriangle size={14} className="toned tone-warn" role="img" aria-label="Has a gap" />
          )}
        </span>
        {notes.map((lines, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two notes can be cut to the same text, and never move
          <code key={index} className="note">
            {lines.join("\n")}
          </code>
        ))}
      </button>
    );
  };
  return (
    <div
      className={`box tone-${look(box.asset).tone}`}
      data-virtual={box.asset.virtual}
      data-start={box.start || box.rows.some((row) => row.start)}
    >
      {button(
        box,
        "box-head",
        <>
          <AssetTile asset={box.asset} size={26} />
          <span className="grow" title={`${box.asset.name}\n${box.subtitle}`}>
            <span className="box-title clip">{box.title}</span>
            <span className="box-subtitle clip">{box.subtitle}</span>
          </span>
        </>,
      )}
      {box.rows.map((row) =>
        button(
          row,
          "box-row",
          <span className="grow clip" title={row.asset.name}>
            {row.asset.name}
          </span>,
        ),
      )}
      <Anchors />
    </div>
  );
}

function FrameShape({ data: { job, instance, x } }: NodeProps<Node<Layout["frames"][number]>>) {
  // The job's name stays in the window when the frame's corner has left it.
  const hidden = useStore(({ transform: [left, , zoom] }) => Math.max(0, -left / zoom - x));
  return (
    <div className="frame">
      <div className="clip" style={{ marginLeft: hidden }}>
        <AssetLink asset={job} />{" "}
        {instance && (
          <span className="frame-instance" title={instance}>
            {instance}
          </span>
        )}
      </div>
    </div>
  );
}

function WireShape({ data, markerEnd }: EdgeProps<Edge<Layout["wires"][number]>>) {
  const { selected } = use(Selection);
  const end = data?.points.at(-1);
  const start = data?.points[0];
  if (!data || !start || !end) return null;
  const { id, from, to, kind, certainty, operational } = data.wire;
  const { mark, tone } = CERTAINTY[certainty];

  const lit = [id, from.spot.id, to.spot.id].some((part) => part === selected);
  return (
    <g
      className={`wire tone-${tone}`}
      data-lit={lit}
      data-certainty={certainty}
      data-operational={operational}
    >
      <BaseEdge
        path={wirePath(data.points)}
        markerEnd={markerEnd}
        interactionWidth={12}
        style={{ strokeDasharray: KIND[kind].dashes, strokeWidth: KIND[kind].width }}
      />
      {operational && (
        <g
          className={`wire-mark tone-${OPERATIONAL.tone}`}
          transform={`translate(${start.x + 10} ${start.y})`}
        >
          <circle r={7} />
          <text>{OPERATIONAL.mark}</text>
        </g>
      )}
      {mark && (
        <g className="wire-mark" transform={`translate(${end.x - 16} ${end.y})`}>
          <circle r={7} />
          <text>{mark}</text>
        </g>
      )}
    </g>
  );
}

export const NODE_TYPES = { box: BoxShape, frame: FrameShape };
export const EDGE_TYPES = { wire: WireShape };
