import { api, unwrap } from "@/api/client";
import { usePaged } from "@/api/queries";
import type { Asset, ManualLink } from "@/api/types";
import { useIsSteward } from "@/features/account/session";
import { AssetLink } from "@/features/assets/links";
import { nearPlaceOf, shortName } from "@/features/assets/names";
import { moment } from "@/ui/format";
import { Section, Table, Tag } from "@/ui/parts";
import { ShowMore } from "@/ui/states";
import { WithdrawLinkButton } from "./dialogs";

export const useLinks = (asset?: number, lapsed = false) =>
  usePaged(["links", asset, lapsed], (window) =>
    unwrap(api.GET("/api/v1/links/", { params: { query: { asset, lapsed, ...window } } })),
  );

export function LinkTable({ links }: { links: ManualLink[] }) {
  const isSteward = useIsSteward();
  return (
    <Table head={["Correction", "From", "To", "Reason", ...(isSteward ? ["Action"] : [])]}>
      {links.map((link) => (
        <tr key={link.id}>
          <td>
            <div className="row wrap">
              <Tag tone={link.via ? "bad" : "accent"}>{link.via ? "Marked wrong" : "Drawn"}</Tag>
              {link.kind === "indirect" && <Tag tone="process">Indirect</Tag>}
              {!link.in_effect && <Tag tone="warn">Not in effect</Tag>}
            </div>
            {link.via && <AssetLink asset={link.via} />}
          </td>
          <End asset={link.source} />
          <End asset={link.target} />
          <td>
            <div className="prose">{link.reason}</div>
            <div className="muted small">
              {link.author}, {moment(link.time)}
            </div>
            {!link.in_effect && (
              <div className="toned tone-warn small">
                {link.via ? "The job no longer has this edge." : "An end is no longer in the catalog."} It
                applies again if that returns.
              </div>
            )}
          </td>
          {isSteward && (
            <td width={130}>
              <WithdrawLinkButton id={link.id} />
            </td>
          )}
        </tr>
      ))}
    </Table>
  );
}

function End({ asset }: { asset: Asset }) {
  return (
    <td className="nowrap">
      <AssetLink asset={asset} label={shortName(asset)} />
      <div className="muted small">{nearPlaceOf(asset)}</div>
    </td>
  );
}

/** For an asset's page; nothing when it has none. */
export function AssetLinks({ asset }: { asset: Asset }) {
  const query = useLinks(asset.id);
  if (!query.data?.count) return null;
  return (
    <Section title="Manual links" count={query.data.count}>
      <LinkTable links={query.data.rows} />
      <ShowMore query={query} />
    </Section>
  );
}
