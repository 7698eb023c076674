import { IconArrowLeft, IconArrowRight, IconInbox } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { type Paged, useAssets, useTypeOf } from "@/api/queries";
import type { AssetDetail, Crumb, ListedAsset } from "@/api/types";
import { BulkBar } from "@/features/bulk/BulkBar";
import { useSelection } from "@/features/bulk/selection";
import { Chip } from "@/features/glossary/values";
import { counted, humanise } from "@/ui/format";
import { Section, Table } from "@/ui/parts";
import { Empty, PagedList } from "@/ui/states";
import { AssetLink, lineageUrl, VirtualTag } from "./links";
import { placeOf, sortOf } from "./names";

export function Children({ asset }: { asset: AssetDetail }) {
  const typeOf = useTypeOf();
  const query = useAssets({ parent: asset.id });
  const [only, ...others] = new Set(query.data?.rows.map((child) => child.type));
  return (
    <Section title={only && others.length === 0 ? typeOf(only).plural : "Contents"} count={asset.children}>
      <AssetTable query={query} />
    </Section>
  );
}

export function AssetTable({ query, placed }: { query: Paged<ListedAsset>; placed?: boolean }) {
  const typeOf = useTypeOf();
  const { chosen, clear, allBox, cell: tick } = useSelection(query.data?.rows ?? [], ({ id }) => id);
  const columns: [string, (asset: ListedAsset) => ReactNode][] = [
    [
      "Type",
      (asset) =>
        asset.data_type ||
        (asset.type === "stage" && humanise(asset.kind)) ||
        sortOf(asset, typeOf(asset.type).label),
    ],
    ["In", (asset) => placed && placeOf(asset)],
    ["Terms", ({ meaning }) => chips(meaning?.terms)],
    ["Labels", ({ meaning }) => chips(meaning?.labels)],
    ["Description", (asset) => (asset.meaning?.description || asset.description).split("\n")[0]],
    [
      "Holds",
      (asset) => asset.children > 0 && <span className="nowrap">{counted(asset.children, "item")}</span>,
    ],
    [
      "Lineage",
      (asset) => !["group", "design"].includes(typeOf(asset.type).part) && <TraceLinks asset={asset} />,
    ],
  ];
  return (
    <PagedList query={query} empty={<Empty icon={IconInbox} title="Nothing has been imported here yet" />}>
      {(rows) => {
        const filled = columns.filter(([, cell]) => rows.some(cell));
        return (
          <>
            <Table lead={allBox} head={["Name", ...filled.map(([name]) => name)]}>
              {rows.map((asset) => (
                <tr key={asset.id}>
                  {tick(asset, asset.name)}
                  <td>
                    <span className="row">
                      <AssetLink asset={asset} />
                      {asset.virtual && typeOf(asset.type).part === "store" && <VirtualTag />}
                    </span>
                  </td>
                  {filled.map(([name, cell]) => (
                    <td key={name} className="muted">
                      {cell(asset)}
                    </td>
                  ))}
                </tr>
              ))}
            </Table>
            <BulkBar assets={chosen} onDone={clear} />
          </>
        );
      }}
    </PagedList>
  );
}

const chips = (concepts: Crumb[] = []) =>
  concepts.length > 0 && (
    <div className="chips">
      {concepts.map((concept) => (
        <Chip key={concept.id} asset={concept} />
      ))}
    </div>
  );

function TraceLinks({ asset }: { asset: ListedAsset }) {
  return (
    <span className="row nowrap small" style={{ gap: 16 }}>
      <Link to={lineageUrl(asset.id, "upstream")} aria-label={`Sources of ${asset.name}`}>
        <IconArrowLeft size={10} aria-hidden /> Sources
      </Link>
      <Link to={lineageUrl(asset.id, "downstream")} aria-label={`Uses of ${asset.name}`}>
        Uses <IconArrowRight size={10} aria-hidden />
      </Link>
    </span>
  );
}
