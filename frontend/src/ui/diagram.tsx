import "@xyflow/react/dist/style.css";
import "./diagram.css";
import { Handle, MarkerType, Position } from "@xyflow/react";

/** Our diagrams are read, not edited; what can be clicked in them is a link or a button of its own. */
export const READ_ONLY = {
  nodesDraggable: false,
  nodesConnectable: false,
  nodesFocusable: false,
  edgesFocusable: false,
  elementsSelectable: false,
  zoomOnDoubleClick: false,
  minZoom: 0.1,
  maxZoom: 1.8,
  proOptions: { hideAttribution: true },
};

export const ARROW = {
  type: MarkerType.ArrowClosed,
  color: "var(--wire)",
  width: 20,
  height: 20,
  markerUnits: "userSpaceOnUse",
};

/** React Flow draws no edge to a node without handles, though our edges bring their own routes. */
export function Anchors() {
  return (
    <>
      <Handle type="target" position={Position.Left} />
      <Handle type="source" position={Position.Right} />
    </>
  );
}
