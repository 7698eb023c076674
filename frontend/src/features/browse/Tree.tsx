import { IconChevronRight } from "@tabler/icons-react";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { useAssets, useTypeOf } from "@/api/queries";
import type { ListedAsset } from "@/api/types";
import { AssetIcon } from "@/features/assets/icons";
import { assetUrl } from "@/features/assets/links";
import { shortName } from "@/features/assets/names";
import { Loaded, ShowMore } from "@/ui/states";

const reveal = (row: HTMLElement | null) => row?.scrollIntoView({ block: "nearest" });

/** One level of the tree. `trail` holds the ids from this level down to the open asset. */
export function Branch({ parent, trail }: { parent?: number; trail: number[] }) {
  const query = useAssets(parent ? { parent } : { root: true });
  const [wanted] = trail;
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = query;
  useEffect(() => {
    const missing = wanted !== undefined && !data?.rows.some((asset) => asset.id === wanted);
    if (missing && hasNextPage && !isFetching && !isError) fetchNextPage();
  }, [wanted, data, hasNextPage, isFetching, isError, fetchNextPage]);
  return (
    <Loaded query={query}>
      {({ rows }) => (
        <ul>
          {rows.map((asset) => (
            <Twig key={asset.id} asset={asset} trail={asset.id === wanted ? trail : []} />
          ))}
          {rows.length === 0 && <li className="padded muted">Nothing here yet.</li>}
          {hasNextPage && (
            <li className="stack padded">
              <ShowMore query={query} />
            </li>
          )}
        </ul>
      )}
    </Loaded>
  );
}

function Twig({ asset, trail }: { asset: ListedAsset; trail: number[] }) {
  const { label } = useTypeOf()(asset.type);
  const root = asset.ancestors.length === 0;
  const [open, setOpen] = useState(root);
  const destination = trail.at(-1);
  const current = destination === asset.id;
  useEffect(() => {
    if (destination !== undefined) setOpen(true);
  }, [destination]);
  return (
    <li>
      <div className="tree-row" ref={current ? reveal : undefined}>
        {asset.children > 0 ? (
          <button
            type="button"
            className="bare tree-toggle"
            aria-expanded={open}
            aria-label={`Contents of ${asset.name}`}
            onClick={() => setOpen(!open)}
          >
            <IconChevronRight size={13} aria-hidden />
          </button>
        ) : (
          <span className="tree-toggle" />
        )}
        <Link
          to={assetUrl(asset.id)}
          className="row grow"
          title={asset.name}
          aria-current={current && "page"}
        >
          <AssetIcon asset={asset} />
          <span className="clip">{shortName(asset)}</span>
          {root && <span className="muted small">{label}</span>}
        </Link>
      </div>
      {open && asset.children > 0 && <Branch parent={asset.id} trail={trail.slice(1)} />}
    </li>
  );
}
