import type { ReactNode } from "react";
import { thisPageAsOf } from "@/api/asOf";
import { useTypeOf } from "@/api/queries";
import type { AssetDetail } from "@/api/types";
import { moment } from "@/ui/format";
import { Notice, Section, Table } from "@/ui/parts";
import { AssetLink } from "./links";

type Props = { retired: NonNullable<AssetDetail["retired"]> };

export function RetiredNotice({ retired, children }: Props & { children: ReactNode }) {
  const { revision, time, last_revision: last } = retired;
  return (
    <Notice tone="warn">
      <strong>
        Retired in revision {revision}
        {time && `, on ${moment(time)}`}.
      </strong>{" "}
      {children} {last && <a href={thisPageAsOf(String(last))}>See this page as of revision {last}</a>}
    </Notice>
  );
}

export function Held({ retired: { held } }: Props) {
  const typeOf = useTypeOf();
  if (held.length === 0) return null;
  return (
    <Section title="What it held" count={held.length}>
      <Table head={["Name", "Type"]}>
        {held.map((asset) => (
          <tr key={asset.id}>
            <td>
              <AssetLink asset={asset} />
            </td>
            <td className="muted">{asset.data_type || typeOf(asset.type).label}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
