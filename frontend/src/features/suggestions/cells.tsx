import { Link } from "react-router";
import type { Asset } from "@/api/types";
import { AssetLink, assetUrl } from "@/features/assets/links";
import { placeOf, shortName } from "@/features/assets/names";
import { withHolder } from "@/features/reports/analysisParts";

export function Placed({ asset }: { asset: Asset }) {
  return (
    <>
      <AssetLink asset={asset} label={shortName(asset)} />
      <div className="muted small gist">{placeOf(asset)}</div>
    </>
  );
}

export function Mention({ asset }: { asset: Asset }) {
  return (
    <Link to={assetUrl(asset.id)} title={placeOf(asset)} className="asset-link">
      {withHolder(asset)}
    </Link>
  );
}
