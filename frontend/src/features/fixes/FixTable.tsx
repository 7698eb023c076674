import type { StoredFix } from "@/api/types";
import { useIsAdmin } from "@/features/account/session";
import { humanise } from "@/ui/format";
import { Table, Tag } from "@/ui/parts";
import { FixButton } from "./controls";
import { removeFix } from "./relink";

/** What is told to this source holds for all. */
export const EVERY_SOURCE = { value: "default", label: "Every source" };

export function FixTable({ fixes }: { fixes: StoredFix[] }) {
  const admin = useIsAdmin();
  return (
    <Table head={["Fix", "Kind", "Source", "By", ...(admin ? ["Undo"] : [])]}>
      {fixes.map(({ id, kind, source, summary, details, author }) => (
        <tr key={id} className="centred">
          <td className="prose">
            {summary}
            {typeof details.description === "string" && (
              <div className="muted small">{details.description}</div>
            )}
          </td>
          <td>
            <Tag>{humanise(kind)}</Tag>
          </td>
          <td className="muted">{source === EVERY_SOURCE.value ? EVERY_SOURCE.label : source}</td>
          <td className="muted">{author}</td>
          {admin && (
            <td width={110}>
              <FixButton start={() => removeFix(id)}>Remove</FixButton>
            </td>
          )}
        </tr>
      ))}
    </Table>
  );
}
