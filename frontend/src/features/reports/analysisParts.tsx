import "./analyses.css";
import { type ReactNode, useState } from "react";
import { typeNamed } from "@/api/queries";
import type { Asset, Gap } from "@/api/types";
import { shortName } from "@/features/assets/names";
import { GapCard } from "@/features/gaps/GapCard";
import { counted, number } from "@/ui/format";
import { Notice } from "@/ui/parts";

export type AssetOf = (id: number) => Asset;

export function assetsOf({ assets }: { assets: Asset[] }): AssetOf {
  const known = new Map(assets.map((asset) => [asset.id, asset]));
  return (id) => known.get(id) as Asset;
}

/** A column with its table or file; anything else alone. */
export function withHolder(asset: Asset): string {
  const holder = asset.ancestors.at(-1);
  return holder && typeNamed(asset.type).part === "member"
    ? `${shortName(holder)}.${asset.name}`
    : shortName(asset);
}

/** The first few, and the rest a click away. */
export function Some<T>({ of, first, children }: { of: T[]; first: number; children: (it: T) => ReactNode }) {
  const [asked, setMost] = useState(first);
  // "And 1 more" would take the room of that one.
  const most = of.length === asked + 1 ? of.length : asked;
  return (
    <>
      {of.slice(0, most).map(children)}
      {of.length > most && (
        <button type="button" className="bare toned tone-accent small" onClick={() => setMost(most + 500)}>
          and {number(of.length - most)} more
        </button>
      )}
    </>
  );
}

export function GapsPassed({ gaps }: { gaps: Gap[] }) {
  if (gaps.length === 0) return null;
  return (
    <Notice tone="warn">
      <details>
        <summary>This answer passes {counted(gaps.length, "gap")}, so it may be incomplete.</summary>
        <div className="card divided" style={{ marginTop: 8 }}>
          <Some of={gaps} first={20}>
            {(gap) => <GapCard key={gap.id} gap={gap} />}
          </Some>
        </div>
      </details>
    </Notice>
  );
}
