import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { byId } from "@/api/queries";
import type { Asset, AssetDetail, Part, Use } from "@/api/types";
import { GapCard } from "@/features/gaps/GapCard";
import { Section } from "@/ui/parts";
import { Loaded } from "@/ui/states";
import { structured } from "./attributes";
import { AssetLink } from "./links";
import { placeOf } from "./names";

/** What a process or stage reads, writes and calls, or who reads and writes stored data. */
export function Usage({ asset, part }: { asset: AssetDetail; part: Part }) {
  const query = useQuery({
    queryKey: ["usage", asset.id],
    queryFn: () => unwrap(api.GET("/api/v1/assets/{id}/usage/", byId(asset.id))),
  });
  const stored = part === "store" || part === "member";
  const movesData =
    part === "process" &&
    asset.kind !== "sequence" &&
    asset.type !== "routine" &&
    !structured(asset).excluded;
  return (
    <Loaded query={query}>
      {({ reads, writes, calls, called_by, defines, built_from, linked_from, linked_to, gaps }) => (
        <>
          {stored ? (
            <StoreUsers asset={asset} reads={reads} writes={writes} />
          ) : (
            ((movesData && defines.length === 0) || reads.length + writes.length > 0) && (
              <div className="pair">
                <Partners
                  title="Reads"
                  assets={reads.map((use) => use.store)}
                  none="No table or file that is known."
                />
                <Partners
                  title="Writes"
                  assets={writes.map((use) => use.store)}
                  none="No table or file that is known."
                />
              </div>
            )
          )}
          {linked_from.length + linked_to.length > 0 && (
            <div className="pair">
              <Partners title="Linked from" assets={linked_from} none="Stewards drew no link into it." />
              <Partners title="Linked to" assets={linked_to} none="Stewards drew no link out of it." />
            </div>
          )}
          {calls.length + called_by.length > 0 && (
            <div className="pair">
              <Callees callees={calls} />
              <Partners
                title={asset.type === "job" ? "Run by" : "Called by"}
                assets={called_by}
                none="Nothing imported is known to call it."
              />
            </div>
          )}
          {built_from.length > 0 && <Partners title="Built from" assets={built_from} />}
          {defines.length > 0 && <Partners title="Defines" assets={defines} />}
          {gaps.length > 0 && (
            <Section title="Gaps" count={gaps.length}>
              <div className="card divided">
                {gaps.map((gap) => (
                  <GapCard key={gap.id} gap={gap} />
                ))}
              </div>
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

function Callees({ callees }: { callees: Asset[] }) {
  const jobs = callees.filter(({ type }) => type === "job");
  const others = callees.filter(({ type }) => type !== "job");
  return (
    <div className="stack" style={{ gap: 22 }}>
      {jobs.length > 0 && <Partners title="Jobs that it runs" assets={jobs} />}
      {(others.length > 0 || jobs.length === 0) && (
        <Partners title="Calls" assets={others} none="No job or routine that is known." />
      )}
    </div>
  );
}

function StoreUsers({ asset, reads, writes }: { asset: Asset; reads: Use[]; writes: Use[] }) {
  // A view is the maker of its own edges, but does not write or read itself.
  const others = (uses: Use[]) => uses.map((use) => use.job).filter(({ id }) => id !== asset.id);
  const writers = others(writes);
  return (
    <div className="pair">
      {(asset.type !== "view" || writers.length > 0) && (
        <Partners title="Written by" assets={writers} none="Nothing imported is known to write it." />
      )}
      <Partners title="Read by" assets={others(reads)} none="Nothing imported is known to read it." />
    </div>
  );
}

function Partners({ title, assets, none }: { title: string; assets: Asset[]; none?: string }) {
  const distinct = [...new Map(assets.map((asset) => [asset.id, asset])).values()];
  return (
    <Section title={title} count={distinct.length}>
      <ul className="card divided partners">
        {distinct.length === 0 && <li className="padded muted">{none}</li>}
        {distinct.map((asset) => (
          <li key={asset.id} className="entry">
            <AssetLink asset={asset} />
            <div className="muted small clip">{placeOf(asset)}</div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
