import ELK from "elkjs/lib/elk.bundled";
import { describe, expect, it } from "vitest";
import type { Asset, Edge, Lineage, Part } from "@/api/types";
import { buildGraph, type End, type Graph } from "./graph";
import { firstView, layOut, type Rect } from "./layout";
import { lookup, stepsOf } from "./lookup";
import { wrap } from "./measure";

const PARTS: Record<string, Part> = {
  table: "store",
  view: "store",
  column: "member",
  job: "process",
  stage: "step",
  link: "stream",
  stage_column: "value",
  variable: "value",
};
const assets: Asset[] = [];

function asset(type: string, name: string, parent?: Asset): Asset {
  const ancestors = parent
    ? [...parent.ancestors, { id: parent.id, type: parent.type, name: parent.name }]
    : [];
  const made = {
    id: assets.length + 1,
    type,
    name,
    ancestors,
    path: [],
    virtual: false,
    kind: "",
    data_type: "",
    description: "",
    status: "",
    position: 0,
  };
  assets.push(made);
  return made;
}

const orders = asset("table", "ORDERS");
const gross = asset("column", "GROSS", orders);
const tax = asset("column", "TAX", orders);
const status = asset("column", "STATUS", orders);
const sales = asset("table", "SALES");
const levy = asset("column", "LEVY", sales);
const net = asset("column", "NET", sales);
const job = asset("job", "Load");
const read = asset("stage", "Read", job);
const readGross = asset("stage_column", "GROSS", asset("link", "in", read));
const compute = asset("stage", "Compute", job);
const running = asset("variable", "svTotal", compute);
const outNet = asset("stage_column", "NET", asset("link", "out", compute));
const write = asset("stage", "Write", job);

function edge(source: Asset, target: Asset, rest: Partial<Edge> = {}): Omit<Edge, "id"> {
  const evidence = { document: 1, file: "dw.dsx", line: 1 };
  return {
    source: source.id,
    target: target.id,
    kind: "direct",
    role: "",
    certainty: "exact",
    via: job.id,
    step: null,
    instance: "",
    basis: "design",
    expression: "",
    evidence,
    has_steps: false,
    manual: null,
    ...rest,
  };
}

function report(edges: Omit<Edge, "id">[], rest: Partial<Lineage> = {}): Lineage {
  return {
    basis: "both",
    control: false,
    to: null,
    through: null,
    filters: "",
    revision: 1,
    as_of: "",
    hidden_wrong: 0,
    counts: { reached: 0, final: 0, types: {} },
    start: net.id,
    direction: "upstream",
    level: "data",
    indirect: false,
    verdict: "found",
    summary: "",
    total: 0,
    hidden_indirect: 0,
    hidden_basis: 0,
    reached: [],
    gaps: [],
    assets,
    edges: edges.map((it, id) => ({ ...it, id })),
    ...rest,
  };
}

const typeOf = (name: string) => ({ name, label: name, plural: name, part: PARTS[name] ?? "group" });
const graphOf = (from: Lineage) => buildGraph(from, lookup(from, typeOf));
const nameOf = ({ box, spot }: End) =>
  [box.title, ...box.rows.filter((row) => row === spot).map((row) => row.asset.name)].join(".");
const wiresOf = ({ wires }: Graph) =>
  wires.map(({ from, to, kind }) => `${nameOf(from)} ${kind} ${nameOf(to)}`).sort();
const boxOf = ({ boxes }: Graph, title: string) => boxes.find((box) => box.title === title);

const throughStages = report(
  [
    edge(gross, readGross, { step: read.id }),
    edge(readGross, running, { step: compute.id, expression: "svTotal + in.GROSS" }),
    edge(running, running, { step: compute.id, expression: "svTotal + in.GROSS" }),
    edge(running, outNet, { step: compute.id }),
    edge(outNet, net, { step: write.id }),
  ],
  { level: "stage" },
);

describe("the graph", () => {
  it("shows a view's expression in the view itself", () => {
    const view = asset("view", "TAXED");
    const total = asset("column", "TOTAL", view);
    const graph = graphOf(report([edge(gross, total, { via: view.id, expression: "GROSS * 1.2" })]));
    expect(wiresOf(graph)).toEqual(["ORDERS.GROSS direct TAXED.TOTAL"]);
    expect(boxOf(graph, "TAXED")?.rows[0]?.notes).toEqual([{ label: "", text: "GROSS * 1.2" }]);
  });

  it.each(["data", "stage"] as const)("keeps two instances of a job apart at the %s level", (level) => {
    const flow = (from: Asset, to: Asset, instance: string) =>
      level === "data"
        ? [edge(from, to, { instance })]
        : [
            edge(from, readGross, { instance, step: read.id }),
            edge(readGross, to, { instance, step: write.id }),
          ];
    const whole = report([...flow(gross, net, "daily"), ...flow(tax, levy, "monthly")], { level });
    const { wires } = graphOf(whole);
    const ends = (start: End): string[] => {
      const onward = wires.filter(({ from }) => from.spot === start.spot);
      return onward.length > 0 ? onward.flatMap(({ to }) => ends(to)) : [nameOf(start)];
    };
    const starts = wires.map(({ from }) => from).filter(({ box }) => box.title === "ORDERS");
    expect(starts.map((start) => [nameOf(start), ends(start)])).toEqual([
      ["ORDERS.GROSS", ["SALES.NET"]],
      ["ORDERS.TAX", ["SALES.LEVY"]],
    ]);
    expect(stepsOf(whole.edges, whole).map(({ sources }) => sources.length)).not.toContain(2);
  });

  it("marks a wire as operational only when no design shows it", () => {
    const { wires } = graphOf(
      report([edge(gross, net, { basis: "operational" }), edge(tax, net, { basis: "both" })]),
    );
    expect(wires.filter((wire) => wire.operational).map(({ from }) => nameOf(from))).toEqual([
      "ORDERS.GROSS",
    ]);
  });

  it("tells an edge between whole tables from a copied value", () => {
    expect(wiresOf(graphOf(report([edge(orders, sales)])))).toEqual([
      "Load table SALES",
      "ORDERS table Load",
    ]);
  });

  it("orders columns as they are declared", () => {
    const table = asset("table", "RATES");
    const columns = [3, 1, 2].map((position) =>
      Object.assign(asset("column", `C${position}`, table), { position }),
    );
    const graph = graphOf(report(columns.map((column) => edge(column, net))));
    expect(boxOf(graph, "RATES")?.rows.map((row) => row.asset.name)).toEqual(["C1", "C2", "C3"]);
  });

  it("puts the job and its expression between stores, and leaves untraced columns out", () => {
    const graph = graphOf(
      report([gross, tax].map((source) => edge(source, net, { expression: "GROSS - TAX" }))),
    );
    expect(wiresOf(graph)).toEqual([
      "Load.NET direct SALES.NET",
      "ORDERS.GROSS direct Load.NET",
      "ORDERS.TAX direct Load.NET",
    ]);
    expect(boxOf(graph, "Load")?.rows.map((row) => row.notes)).toEqual([
      [{ label: "", text: "GROSS - TAX" }],
    ]);
    expect(boxOf(graph, "SALES")?.rows.map((row) => [row.asset.name, row.start])).toEqual([["NET", true]]);
  });

  it("names the reading and the writing stage, inside their job's frame", () => {
    const graph = graphOf(throughStages);
    expect(wiresOf(graph)).toEqual([
      "Compute.NET direct Write.NET",
      "Compute.svTotal direct Compute.NET",
      "Compute.svTotal direct Compute.svTotal",
      "ORDERS.GROSS direct Read.GROSS",
      "Read.GROSS direct Compute.svTotal",
      "Write.NET direct SALES.NET",
    ]);
    expect(graph.boxes.filter((box) => !box.frame).map((box) => box.title)).toEqual(["ORDERS", "SALES"]);
  });

  it("leads indirect flow to the header", () => {
    const graph = graphOf(
      report([edge(status, sales, { kind: "indirect", role: "filter", expression: "STATUS = 1" })]),
    );
    expect(wiresOf(graph)).toEqual(["Load indirect SALES", "ORDERS.STATUS indirect Load"]);
    expect(boxOf(graph, "Load")?.notes).toEqual([{ label: "Filter", text: "STATUS = 1" }]);
  });

  it("shows a made-up value where it is made", () => {
    const graph = graphOf(report([edge(job, net, { kind: "origin", role: "constant", expression: "0" })]));
    expect(wiresOf(graph)).toEqual(["Load.NET direct SALES.NET"]);
    expect(boxOf(graph, "Load")?.rows[0]?.notes).toEqual([{ label: "Constant", text: "0" }]);
  });

  it("does not call a sum a constant because a constant goes into it", () => {
    const expression = "Sum(NET)";
    const graph = graphOf(
      report([
        edge(job, net, { kind: "origin", role: "constant", expression }),
        edge(gross, net, { expression }),
      ]),
    );
    expect(boxOf(graph, "Load")?.rows[0]?.notes).toEqual([
      { label: "", text: expression },
      { label: "Partly constant", text: "" },
    ]);
  });

  it("makes a shared wire as certain as its weakest edge", () => {
    const graph = graphOf(report([edge(gross, net, { certainty: "assumed" }), edge(tax, net)]));
    expect(graph.wires.find((wire) => wire.to.box.title === "SALES")?.certainty).toBe("assumed");
  });

  it("orders rows so that wires do not cross", () => {
    const graph = graphOf(report([edge(gross, net), edge(tax, levy)], { start: sales.id }));
    expect(boxOf(graph, "SALES")?.rows.map((row) => row.asset.name)).toEqual(["LEVY", "NET"]);
    expect(boxOf(graph, "ORDERS")?.rows.map((row) => row.asset.name)).toEqual(["TAX", "GROSS"]);
  });
});

describe("the layout", () => {
  const apart = (a: Rect, b: Rect) =>
    a.x + a.width <= b.x || b.x + b.width <= a.x || a.y + a.height <= b.y || b.y + b.height <= a.y;

  it.each([
    ["a variable that feeds itself", throughStages],
    ["a column that feeds itself", report([edge(net, net), edge(gross, net)])],
    ["two tables that feed each other", report([edge(gross, net), edge(net, gross)])],
    [
      "a job that reads what it writes",
      report([...throughStages.edges, edge(net, readGross, { step: read.id })], { level: "stage" }),
    ],
  ])("joins row to row and overlaps nothing, with %s", async (_name, from) => {
    const { boxes, wires } = await layOut(graphOf(from), new ELK(), (text) => text.length * 7);
    for (const one of boxes) expect(boxes.filter((other) => !apart(one, other))).toEqual([one]);
    for (const { wire, points } of wires) {
      for (const [end, point, side] of [
        [wire.from, points[0], 1],
        [wire.to, points.at(-1), 0],
      ] as const) {
        const { x = 0, y = 0, width = 0, spots } = boxes.find(({ box }) => box === end.box) ?? {};
        expect(point?.x).toBeCloseTo(x + side * width);
        expect(point?.y).toBeCloseTo(y + (spots?.get(end.spot.id)?.anchor ?? 0));
      }
    }
  });

  it("opens a huge picture legibly, with the start in view", () => {
    const start = { x: 9800, y: 3000, width: 200, height: 70 };
    const { x, y, zoom } = firstView({ width: 10_000, height: 8000 }, start, { width: 1366, height: 500 });
    expect(zoom).toBeGreaterThan(0.7);
    expect(x + start.x * zoom).toBeGreaterThan(0);
    expect(x + (start.x + start.width) * zoom).toBeLessThan(1366);
    expect(y + start.y * zoom).toBeGreaterThan(0);
    expect(y + (start.y + start.height) * zoom).toBeLessThan(500);
  });

  it("wraps an expression at its punctuation, and marks a cut", () => {
    expect(wrap("NullToZero(in.GROSS) - in.TAX", 16)).toEqual(["NullToZero(", "in.GROSS) -", "in.TAX"]);
    expect(wrap("x".repeat(500), 16).at(-1)).toMatch(/…$/);
  });
});

describe("the steps", () => {
  it("gathers the sources of one expression, nearest step first", () => {
    const reached = [
      [outNet, 1],
      [gross, 2],
      [tax, 2],
    ] as const;
    const from = report([edge(gross, outNet), edge(tax, outNet), edge(outNet, net)], {
      reached: reached.map(([{ id }, distance]) => ({
        asset: id,
        distance,
        kind: "direct",
        certainty: "exact",
        final: false,
        own_loader: false,
        edge: 0,
        reached_from: 0,
        previous: null,
      })),
    });
    expect(stepsOf(from.edges, from).map((step) => [step.edge.target, step.sources])).toEqual([
      [net.id, [outNet.id]],
      [outNet.id, [gross.id, tax.id]],
    ]);
  });
});
