import type { AssetDetail } from "@/api/types";
import { useIsAdmin } from "@/features/account/session";
import { structured } from "@/features/assets/attributes";
import { AssetLink } from "@/features/assets/links";
import { Notice, Section } from "@/ui/parts";
import { FixButton } from "./controls";
import { postFix, removeFix, useFixes } from "./relink";

export const EXCLUDABLE = ["job", "script", "folder"];

/** The fix that takes an asset out of lineage: its own, or else that of the nearest folder above it. */
function useExclusion(asset: AssetDetail) {
  const fixes = useFixes({ kind: "exclusion" }).data?.rows;
  const [found] = [asset, ...asset.ancestors.toReversed()].flatMap(
    (holder) =>
      fixes?.filter(({ details }) => details.asset === holder.id).map((fix) => ({ fix, holder })) ?? [],
  );
  return { loaded: fixes !== undefined, found, excluded: Boolean(found || structured(asset).excluded) };
}

export function ExclusionBanner({ asset }: { asset: AssetDetail }) {
  const admin = useIsAdmin();
  const { found, excluded } = useExclusion(asset);
  if (!excluded) return null;
  const own = found?.holder === asset;
  return (
    <Notice tone="plain">
      <div className="row wrap" style={{ marginBlock: admin && own ? -4 : 0 }}>
        <span className="grow">
          <strong>This {asset.type} is out of lineage.</strong> No report shows what{" "}
          {asset.type === "folder" ? "its jobs read or write" : "it reads or writes"}.{" "}
          {found && (
            <>
              Taken out by {found.fix.author}
              {!own && (
                <>
                  {" "}
                  with the folder <AssetLink asset={found.holder} />
                </>
              )}
              .
            </>
          )}
        </span>
        {admin && own && <FixButton start={() => removeFix(found.fix.id)}>Put back in lineage</FixButton>}
      </div>
    </Notice>
  );
}

export function ExclusionOffer({ asset }: { asset: AssetDetail }) {
  const admin = useIsAdmin();
  const { loaded, excluded } = useExclusion(asset);
  if (!admin || !loaded || excluded) return null;
  return (
    <Section title="No longer in use?">
      <div className="card padded row wrap">
        <p className="grow muted">
          Take this {asset.type} out of lineage. It stays in the catalog, and can be put back at any time.
        </p>
        <FixButton start={() => postFix({ kind: "exclusion", asset: asset.id })}>
          Take out of lineage
        </FixButton>
      </div>
    </Section>
  );
}
