import type { TypeOf } from "@/api/queries";
import type { Asset, Edge, Lineage, Part } from "@/api/types";
import { shortName, sortOf } from "@/features/assets/names";

export type Lookup = ReturnType<typeof lookup>;

/** A report names assets by id; this turns them back into assets. */
export function lookup(report: Lineage, typeOf: TypeOf) {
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

export function groupBy<T, K>(items: Iterable<T>, key: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const group = groups.get(key(item));
    if (group) group.push(item);
    else groups.set(key(item), [item]);
  }
  return groups;
}

/** Edges that differ only in their source: one expression, and all that goes into it. */
export type Step = { edge: Edge; sources: number[] };

/** The edges as steps, in the order in which a reader meets them on the way from the start. */
export function stepsOf(edges: Edge[], report: Lineage): Step[] {
  const distances = new Map(report.reached.map(({ asset, distance }) => [asset, distance]));
  const rank = ({ edge, sources }: Step) => {
    const near = report.direction === "upstream" ? [edge.target] : sources;
    const far = report.direction === "upstream" ? sources : [edge.target];
    const nearest = (ids: number[]) =>
      ids.reduce((least, id) => Math.min(least, distances.get(id) ?? 0), Infinity);
    // A table or link has no distance when only its columns are listed, so the other end places the step.
    return Math.max(nearest(near), nearest(far) - 1);
  };
  const groups = groupBy(edges, ({ id: _id, source: _source, ...rest }) => JSON.stringify(rest));
  return [...groups.values()]
    .map((group) => ({ edge: group[0] as Edge, sources: [...new Set(group.map((edge) => edge.source))] }))
    .map((step) => ({ step, rank: rank(step) }))
    .sort(
      (one, other) => one.rank - other.rank || one.step.edge.instance.localeCompare(other.step.edge.instance),
    )
    .map(({ step }) => step);
}
