import type { TypeOf } from "@/api/queries";
import type { Asset, Edge, Part } from "@/api/types";
import { shortName, sortOf } from "@/features/assets/names";
import { groupBy } from "./groups";

export type Lookup = ReturnType<typeof lookup>;

/** A report names assets by id; this turns them back into assets. */
export function lookup(report: { assets: Asset[] }, typeOf: TypeOf) {
  const assets = new Map(report.assets.map((asset) => [asset.id, asset]));
  function asset(id: number): Asset {
    const found = assets.get(id);
    if (!found) throw new Error(`The report names asset ${id}, but does not describe it.`);
    return found;
  }
  const part = (of: { type: string }): Part => typeOf(of.type).part;
  const isColumn = (of: Asset) => part(of) === "member" || part(of) === "value";
  function parent(of: Asset): Asset {
    const ancestors = of.ancestors.slice(0, -1);
    const crumb = of.ancestors.at(-1) ?? of;
    return assets.get(crumb.id) ?? { ...of, kind: "", data_type: "", description: "", ...crumb, ancestors };
  }
  /** The table, file or link of a column; the stage of a variable; anything else itself. */
  const holder = (of: Asset) => (isColumn(of) ? parent(of) : of);
  const label = (of: Asset) => (isColumn(of) ? `${shortName(parent(of))}.${of.name}` : shortName(of));
  /** Values pass from one table or file to another, and which column feeds which is not known. */
  const joinsTables = ({ kind, source, target }: Edge) =>
    kind === "direct" && [source, target].every((id) => part(asset(id)) === "store");
  const sort = (of: Asset) => sortOf(of, typeOf(of.type).label);
  return { joinsTables, sort, asset, part, isColumn, parent, holder, label };
}

/** Edges that differ only in their source: one expression, and all that goes into it. */
export type Step = { edge: Edge; edges: Edge[] };

export function stepsOf(edges: Edge[]): Step[] {
  const groups = groupBy(new Set(edges), ({ id: _id, source: _source, ...rest }) => JSON.stringify(rest));
  return [...groups.values()].map((group) => ({ edge: group[0] as Edge, edges: group }));
}
