import type { Asset, Certainty, Edge, Lineage } from "@/api/types";
import { placeOf, shortName } from "@/features/assets/names";
import { humanise } from "@/ui/format";
import { groupBy, type Lookup } from "./lookup";

/** What happens at a row or a box: an expression, the role that it plays, or both. */
export type Note = { label: string; text: string };
export type Spot = { id: string; notes: Note[]; edges: Edge[]; gap: boolean };
export type Row = Spot & { asset: Asset; start: boolean };
/** A job, once for each set of values that it runs with. */
export type Frame = { id: string; job: Asset; instance: string };
export type Box = Spot & {
  /** The table, file, stage or process that it is named after. */
  asset: Asset;
  /** What a click on its header stands for: for a stage's box, the link. */
  subject: Asset;
  title: string;
  subtitle: string;
  frame: Frame | null;
  start: boolean;
  rows: Row[];
};
export type Wire = {
  id: string;
  from: End;
  to: End;
  kind: Edge["kind"] | "table";
  certainty: Certainty;
  /** Only recorded runs show it; no design does. */
  operational: boolean;
  edges: Edge[];
};
export type End = { box: Box; spot: Spot };
export type Graph = { boxes: Box[]; wires: Wire[] };

const CERTAINTIES: Certainty[] = ["exact", "declared", "inferred", "assumed"];
const doubt = ({ certainty }: { certainty: Certainty }) => CERTAINTIES.indexOf(certainty);

/**
 * Turns a report into boxes, rows and wires. An edge into stored data passes through a box for
 * whatever wrote it (the job, script or procedure, or at stage level the stage), and that is where its
 * expression is shown. A view computes its own columns, so it needs no such box. Whatever is inside a
 * job is drawn once for each instance, so that no path leads from one instance into another.
 */
export function buildGraph(report: Lineage, names: Lookup): Graph {
  const boxes = new Map<string, Box>();
  const rows = new Map<string, Row>();
  const wires = new Map<string, Wire>();
  const frames = new Map<string, Frame>();
  const writers = new Set<Spot>();
  const gaps = new Set(report.gaps.flatMap((gap) => gap.assets));
  const spot = (id: string, gap: boolean): Spot => ({ id, notes: [], edges: [], gap });

  function boxOf(id: string, asset: Asset, subject: Asset, subtitle: string, frame: Frame | null) {
    const start = asset.id === report.start || subject.id === report.start;
    return remember(boxes, id, () => ({
      ...spot(id, gaps.has(subject.id)),
      asset,
      subject,
      title: shortName(asset),
      subtitle,
      frame,
      start,
      rows: [],
    }));
  }

  function endIn(box: Box, asset: Asset, own: boolean): End {
    if (!names.isColumn(asset)) return { box, spot: box };
    const id = own && !box.frame ? `c${asset.id}` : `${box.id}c${asset.id}`;
    const row = remember(rows, id, () => {
      const made = { ...spot(id, own && gaps.has(asset.id)), asset, start: own && asset.id === report.start };
      box.rows.push(made);
      return made;
    });
    return { box, spot: row };
  }

  function frameOf({ via, instance }: Edge): Frame {
    return remember(frames, `${via} ${instance}`, () => ({
      // Ids end up in the address, so they must not depend on what else the report holds.
      id: `job${via}${instance && `i${encodeURIComponent(instance)}`}`,
      job: names.asset(via ?? report.start),
      instance,
    }));
  }

  function place(asset: Asset, frame: Frame): End {
    const holder = names.holder(asset);
    const id = `a${holder.id}`;
    const part = names.part(holder);
    if (part === "stream")
      return endIn(
        boxOf(id + frame.id, names.parent(holder), holder, `→ ${holder.name}`, frame),
        asset,
        true,
      );
    if (part === "step") {
      const subtitle = holder.kind === "activity" ? "Activity" : "Variables";
      return endIn(boxOf(id + frame.id, holder, holder, subtitle, frame), asset, true);
    }
    const subtitle = holder.type === "file" ? holder.name.slice(0, -shortName(holder).length) : "";
    return endIn(boxOf(id, holder, holder, subtitle || placeOf(holder), null), asset, true);
  }

  function writerOf(edge: Edge, target: End): End {
    if (!edge.via || target.box.frame || target.box.asset.id === edge.via) return target;
    const frame = frameOf(edge);
    const { job, instance } = frame;
    const stage = report.level === "stage" && edge.step !== null ? names.asset(edge.step) : null;
    const writer = stage ?? job;
    const box = boxOf(
      `w${writer.id}${target.box.id}${frame.id}`,
      writer,
      writer,
      stage ? "Writes" : instance || names.sort(job),
      stage && frame,
    );
    return endIn(box, names.asset(edge.target), false);
  }

  function connect(from: End, to: End, edge: Edge) {
    const kind: Wire["kind"] = names.joinsTables(edge)
      ? "table"
      : edge.kind === "origin"
        ? "direct"
        : edge.kind;
    const id = `${from.spot.id}-${to.spot.id}-${kind}`;
    const wire = remember(wires, id, () => ({
      id,
      from,
      to,
      kind,
      certainty: edge.certainty,
      operational: true,
      edges: [],
    }));
    wire.operational &&= edge.basis === "operational";
    wire.edges.push(edge);
    if (doubt(edge) > doubt(wire)) wire.certainty = edge.certainty;
  }

  for (const edge of report.edges) {
    const frame = frameOf(edge);
    const target = place(names.asset(edge.target), frame);
    const writer = edge.kind === "control" || edge.kind === "reads" ? target : writerOf(edge, target);
    if (edge.kind !== "origin") connect(place(names.asset(edge.source), frame), writer, edge);
    if (writer !== target) {
      connect(writer, target, edge);
      target.spot.edges.push(edge);
    }
    writer.spot.edges.push(edge);
    writers.add(writer.spot);
  }
  for (const spot of writers) spot.notes = notesOf(spot.edges);

  // The least certain last, so that its mark is on top where wires meet.
  const graph = {
    boxes: [...boxes.values()],
    wires: [...wires.values()].sort((one, other) => doubt(one) - doubt(other)),
  };
  alignRows(graph, report);
  return graph;
}

function remember<T>(known: Map<string, T>, id: string, make: () => T): T {
  const value = known.get(id) ?? make();
  known.set(id, value);
  return value;
}

function notesOf(edges: Edge[]): Note[] {
  const computed = new Set(edges.filter((edge) => edge.kind === "direct").map((edge) => edge.expression));
  const notes = edges.map(({ kind, role, expression: text }) => {
    // One expression can take both columns and a made-up value.
    if (kind === "origin" && computed.has(text)) return { label: humanise(`partly ${role}`), text: "" };
    return { label: kind === "origin" || kind === "indirect" ? humanise(role || kind) : "", text };
  });
  const distinct = new Map(notes.map((note) => [`${note.label}:${note.text}`, note]));
  return [...distinct.values()]
    .filter(({ label, text }) => label || text)
    .sort((one, other) => Number(!one.text) - Number(!other.text));
}

/** Orders each box's rows as declared; undeclared ones as they are met, so that wires run side by side. */
function alignRows({ boxes, wires }: Graph, report: Lineage) {
  const [near, far] = report.direction === "upstream" ? (["to", "from"] as const) : (["from", "to"] as const);
  const onward = groupBy(wires, (wire) => wire[near].spot);
  const reached = new Set(wires.map((wire) => wire[far].spot));
  const all = boxes.flatMap((box) => box.rows).sort((one, other) => one.asset.id - other.asset.id);
  const ranks = new Map<Spot, number>();
  for (const first of [...all.filter((row) => !reached.has(row)), ...all]) {
    const pending: Spot[] = [first];
    for (const spot of pending) {
      if (ranks.has(spot)) continue;
      ranks.set(spot, ranks.size);
      pending.push(...(onward.get(spot) ?? []).map((wire) => wire[far].spot));
    }
  }
  const declared = (row: Row) => row.asset.position || Number.MAX_SAFE_INTEGER;
  for (const box of boxes)
    box.rows.sort(
      (one, other) => declared(one) - declared(other) || (ranks.get(one) ?? 0) - (ranks.get(other) ?? 0),
    );
}
