import { groupBy } from "../groups";
import { endsOf, type Graph, type Wire } from "./model";

export type Way = "from" | "to";

/** For a wire, those that a path can take next, towards their `way` ends. */
export function stepper({ wires }: Graph, way: Way) {
  const back = way === "to" ? "from" : "to";
  const atSpot = groupBy(wires, (wire) => wire[back].spot);
  const atBox = groupBy(wires, (wire) => wire[back].box);
  /** What reaches a table's header bears on all its columns, and what leaves it whole takes them all. */
  function follows(first: Wire, second: Wire) {
    if (first.to.spot === second.from.spot) return true;
    if (first.to.box.role === "writer")
      return first.kind === "control" || [first.kind, second.kind].includes("more");
    return first.to.spot === first.to.box || second.kind === "table" || second.kind === "more";
  }
  return (wire: Wire): Wire[] => {
    const { box, spot } = wire[way];
    const near = spot === box ? (atBox.get(box) ?? []) : [spot, box].flatMap((it) => atSpot.get(it) ?? []);
    return near.filter((next) => (way === "to" ? follows(wire, next) : follows(next, wire)));
  };
}

/** The ids of the wires, rows and boxes on the paths through a wire, a column or a whole box. */
export function pathThrough(graph: Graph, id: string | null): Set<string> | null {
  const wire = graph.wires.find((it) => it.id === id);
  const end = endsOf(graph).find(({ spot }) => spot.id === id);
  if (!wire && !end) return null;
  const lit = new Set<string>();
  for (const way of ["from", "to"] as const) {
    const step = stepper(graph, way);
    const kind = end && end.spot === end.box ? "more" : "direct";
    const first = wire ?? ({ id, kind, from: end, to: end } as Wire);
    const met = new Set([first]);
    for (const it of met) {
      for (const part of [it, it.from.spot, it.from.box, it.to.spot, it.to.box]) lit.add(part.id);
      const { box, spot } = it[way];
      if (spot === box && box.role !== "writer" && (way === "to" || it.kind === "table"))
        for (const row of box.rows) lit.add(row.id);
      for (const next of step(it)) met.add(next);
    }
  }
  if (end && end.spot === end.box) for (const row of end.box.rows) lit.add(row.id);
  return lit;
}
