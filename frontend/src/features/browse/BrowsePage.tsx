import "./browse.css";

import { Outlet, useLocation, useSearchParams } from "react-router";
import { useAsset, useAssets, useTypeOf } from "@/api/queries";
import { AssetTable } from "@/features/assets/AssetTable";
import { CatalogCounts } from "@/features/search/CatalogCounts";
import { useIdParam } from "@/ui/hooks";
import { PageHead } from "@/ui/parts";
import { Branch } from "./Tree";

export function BrowseLayout() {
  const { data: asset } = useAsset(useIdParam());
  const trail = asset ? [...asset.ancestors, asset].map(({ id }) => id) : [];
  return (
    <div className="browse">
      <nav className="tree" aria-label="Catalog tree">
        <Branch trail={trail} />
      </nav>
      {/* The key starts each page at its top. */}
      <div className="grow" key={useLocation().pathname}>
        <Outlet />
      </div>
    </div>
  );
}

export function BrowsePage() {
  const type = useSearchParams()[0].get("type");
  const typeOf = useTypeOf();
  const query = useAssets(type ? { type } : { root: true });
  return (
    <div className="page">
      <PageHead
        title={type ? typeOf(type).plural : "Browse"}
        lead={
          !type &&
          "Databases hold tables and procedures, engines hold jobs, collections hold scripts, and hosts hold files."
        }
      />
      <CatalogCounts current={type} />
      <AssetTable query={query} placed />
    </div>
  );
}
