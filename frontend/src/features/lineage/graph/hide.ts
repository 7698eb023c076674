import type { Picture } from "@/api/types";
import { number } from "@/ui/format";
import { remember } from "../groups";
import {
  type Box,
  type Graph,
  headOf,
  isStart,
  isStub,
  join,
  newBox,
  newSpot,
  newWire,
  type Wire,
  weakest,
} from "./model";
import { stepper, type Way } from "./paths";

type Trail = { wire: Wire; before?: Trail } & Pick<Wire, "kind" | "certainty" | "operational">;

/** A path is of the kind of its weakest wire; here the weakest comes first. */
const KINDS: Wire["kind"][] = ["more", "control", "reads", "indirect", "rows", "table", "direct"];

/** Takes boxes out. Paths through them are bridged, and those that end among them end at a count. */
export function hide(graph: Graph, wanted: (box: Box) => boolean): Graph {
  const shown = new Set(graph.boxes.filter((box) => isStart(box) || isStub(box) || wanted(box)));
  if (shown.size === graph.boxes.length) return graph;
  const wires = new Map<string, Wire>();
  const stubs = new Map<string, { box: Box; behind: Set<Box> }>();

  function follow(first: Wire, way: Way, step: (wire: Wire) => Wire[]) {
    const start = first[way === "to" ? "from" : "to"];
    const trails: Trail[] = [{ ...first, wire: first }];
    const seen = new Set<string>();
    const passed = new Set<Box>();
    let [endsHidden, arrives] = [false, false];
    for (const trail of trails) {
      const end = trail.wire[way];
      if (shown.has(end.box)) {
        arrives = true;
        if (way === "to") bridge(trail);
        continue;
      }
      passed.add(end.box);
      const onward = step(trail.wire);
      endsHidden ||= onward.length === 0;
      for (const wire of onward) {
        const kind = KINDS.find((it) => it === trail.kind || it === wire.kind) ?? wire.kind;
        const next = {
          wire,
          before: trail,
          kind,
          certainty: weakest(trail, wire),
          operational: trail.operational || wire.operational,
        };
        const key = `${wire.id} ${kind} ${next.certainty}`;
        if (!seen.has(key)) trails.push(next);
        seen.add(key);
      }
    }
    if (arrives && !endsHidden) return;
    const id = `hidden${way}${start.box.id}`;
    const stub = remember(stubs, id, () => ({
      box: newBox(newSpot(id, start.box.subject, "hidden", "")),
      behind: new Set<Box>(),
    }));
    for (const box of passed) stub.behind.add(box);
    join(
      wires,
      way === "to" ? newWire(start, headOf(stub.box), "more") : newWire(headOf(stub.box), start, "more"),
    );
  }

  function bridge(last: Trail) {
    const path: Wire[] = [];
    for (let trail: Trail | undefined = last; trail; trail = trail.before) path.unshift(trail.wire);
    const { kind, certainty, operational } = last;
    const plain = newWire((path[0] as Wire).from, last.wire.to, kind);
    // A job's outgoing wire also holds the edges from its other sources.
    const edges = path
      .filter((it, index) => index === 0 || it.from.box.role !== "writer")
      .flatMap((it) => it.edges);
    join(wires, {
      ...plain,
      id: `${plain.id}-bridge`,
      certainty,
      operational,
      edges,
      hidden: path.length - 1,
    });
  }

  const steps = { to: stepper(graph, "to"), from: stepper(graph, "from") };
  for (const wire of graph.wires) {
    const [from, to] = [shown.has(wire.from.box), shown.has(wire.to.box)];
    if (from && to) wires.set(wire.id, wire);
    else if (from) follow(wire, "to", steps.to);
    else if (to) follow(wire, "from", steps.from);
  }
  for (const { box, behind } of stubs.values()) box.title = `${number(behind.size)} hidden`;
  return {
    ...graph,
    boxes: [...shown, ...[...stubs.values()].map(({ box }) => box)],
    wires: [...wires.values()],
  };
}

/** Whether a box passes the filters. A stage goes with its job, and a table with its columns. */
export function passing({ boxes, processes }: Picture, filters: { type: string[]; source: string[] }) {
  const sources = new Map([...boxes, ...processes].map((it) => [it.asset, it.sources]));
  const among = (wanted: string[], own: string[]) =>
    wanted.length === 0 || own.some((it) => wanted.includes(it));
  return (box: Box) => {
    const owner = box.frame?.job ?? box.asset;
    const parts = box.role === "writer" ? [] : [box.subject, ...box.rows.map((row) => row.subject)];
    const types = [owner, ...parts].map(({ type }) => type);
    return among(filters.type, types) && among(filters.source, sources.get(owner.id) ?? filters.source);
  };
}
