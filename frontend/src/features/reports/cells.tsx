import { Link } from "react-router";
import { useTypeOf } from "@/api/queries";
import type { Asset, Edge } from "@/api/types";
import { shortName } from "@/features/assets/names";
import { EvidenceLink } from "@/features/documents/SourceLines";
import { CERTAINTY, KIND } from "@/features/lineage/words";

/** A column goes by its table's name too, since a report is full of columns of one name. */
export function useLabel() {
  const typeOf = useTypeOf();
  return (asset: Asset) => {
    const holder = ["member", "value"].includes(typeOf(asset.type).part) && asset.ancestors.at(-1);
    return holder ? `${shortName(holder)}.${asset.name}` : shortName(asset);
  };
}

/** What an edge does to the data. `whole`: it joins tables, not columns. */
export function Doing({ edge, whole }: { edge: Edge; whole: boolean }) {
  if (edge.expression)
    return (
      <code className="doing code" title={edge.expression}>
        {edge.expression}
      </code>
    );
  const direct = edge.certainty === "assumed" ? CERTAINTY.assumed.hint : "Copied unchanged";
  const said =
    edge.manual?.reason ?? (edge.kind !== "direct" ? KIND[edge.kind].hint : whole ? KIND.table.hint : direct);
  return (
    <span className="doing muted" title={said}>
      {said}
    </span>
  );
}

export function Proof({ edge: { evidence, manual, source } }: { edge: Edge }) {
  if (evidence) return <EvidenceLink evidence={evidence} />;
  return <Link to={`/links?asset=${source}`}>Drawn by {manual?.author}</Link>;
}
