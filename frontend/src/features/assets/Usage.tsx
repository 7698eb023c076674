import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { byId } from "@/api/queries";
import type { Asset, Part } from "@/api/types";
import { GapCard } from "@/features/gaps/GapCard";
import { Section } from "@/ui/parts";
import { Loaded } from "@/ui/states";
import { AssetLink } from "./links";
import { placeOf } from "./names";

/** What a job or stage reads and writes, or who reads and writes stored data. */
export function Usage({ asset, part }: { asset: Asset; part: Part }) {
  const query = useQuery({
    queryKey: ["usage", asset.id],
    queryFn: () => unwrap(api.GET("/api/v1/assets/{id}/usage/", byId(asset.id))),
  });
  const stored = part === "store" || part === "member";
  return (
    <Loaded query={query}>
      {({ reads, writes, gaps }) => (
        <>
          {stored ? (
            <div className="pair">
              <Partners
                title="Written by"
                assets={writes.map((use) => use.job)}
                none="No imported job is known to write it."
              />
              <Partners
                title="Read by"
                assets={reads.map((use) => use.job)}
                none="No imported job is known to read it."
              />
            </div>
          ) : (
            (part === "process" || reads.length + writes.length > 0) && (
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
          {gaps.length > 0 && (
            <Section title="Gaps" count={gaps.length}>
              <div className="card divided">
                {gaps.map((gap) => (
                  <GapCard key={gap.id} gap={gap} places={[gap]} />
                ))}
              </div>
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

function Partners({ title, assets, none }: { title: string; assets: Asset[]; none: string }) {
  const distinct = [...new Map(assets.map((asset) => [asset.id, asset])).values()];
  return (
    <Section title={title} count={distinct.length}>
      <ul className="card divided">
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
