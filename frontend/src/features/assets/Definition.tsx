import type { AssetDetail, Evidence } from "@/api/types";
import { Listing } from "@/features/documents/Listing";
import { useDocument } from "@/features/documents/SourceLines";
import { Section, Table } from "@/ui/parts";
import { Loaded } from "@/ui/states";
import { structured } from "./attributes";

/** Where these end is not recorded, so their script is opened where they start. */
const SHOWN_IN_SCRIPT = ["synonym", "database_link"];
const SHOWN_WHOLE = ["script", "package", "routine"];

/** The code that defines an asset. */
export function Definition({ asset }: { asset: AssetDetail }) {
  const mention = asset.documents.find(({ defines }) => defines);
  // A routine's count is of its code alone, which starts somewhere inside its document.
  const count = asset.type === "routine" ? undefined : structured(asset).line_count;
  const inScript = SHOWN_IN_SCRIPT.includes(asset.type);
  if (!mention || !(count || inScript || SHOWN_WHOLE.includes(asset.type))) return null;
  return (
    <Text
      title={asset.type === "routine" ? "Source" : "SQL"}
      start={mention}
      count={count}
      marked={inScript ? mention.line : undefined}
    />
  );
}

function Text({
  title,
  start: { document, line },
  count,
  marked,
}: {
  title: string;
  start: Evidence;
  count?: number;
  marked?: number;
}) {
  const query = useDocument(document, { line: 1, around: 0 });
  return (
    <Section title={title}>
      <Loaded query={query}>
        {({ first_line, last_line }) => (
          <Listing
            document={document}
            first={count ? line : first_line}
            last={count ? Math.min(last_line, line + count - 1) : last_line}
            marked={marked}
            maxHeight={marked ? 200 : 560}
          />
        )}
      </Loaded>
    </Section>
  );
}

export function Signature({ signature }: { signature: { name: string; type?: string }[] }) {
  return (
    <Section title="Parameters" count={signature.length}>
      <Table head={["Name", "Type"]}>
        {signature.map(({ name, type }) => (
          <tr key={name}>
            <td width="30%">
              <code>{name}</code>
            </td>
            <td className="muted">{type}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
