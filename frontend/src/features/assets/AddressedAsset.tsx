import type { ComponentType } from "react";
import { Navigate, useLocation } from "react-router";
import { useAsset } from "@/api/queries";
import type { AssetDetail } from "@/api/types";
import { useIdParam } from "@/ui/hooks";
import { Loaded, NotFound } from "@/ui/states";
import { assetUrl } from "./links";

/** Shows the asset that the address names. One that was merged into another gives way to that one's address. */
export function AddressedAsset({ page: Page }: { page: ComponentType<{ asset: AssetDetail }> }) {
  const id = useIdParam();
  const query = useAsset(id);
  const { pathname, search, hash } = useLocation();
  if (!id) return <NotFound />;
  const moved = (to: number) => pathname.replace(/^\/assets\/\d+/, assetUrl(to)) + search + hash;
  return (
    <Loaded query={query}>
      {(asset) =>
        asset.id === id ? <Page key={id} asset={asset} /> : <Navigate to={moved(asset.id)} replace />
      }
    </Loaded>
  );
}
