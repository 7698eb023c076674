import { IconEqual } from "@tabler/icons-react";
import { Link } from "react-router";
import type { Diff, DiffTally } from "@/api/types";
import { counted, number } from "@/ui/format";
import { Section, Tag } from "@/ui/parts";
import { Empty } from "@/ui/states";
import { AssetRow, EdgeRow, Ends, ExpressionRow } from "./rows";
import { SIGNS, SORTS } from "./signs";

export const SECTIONS = {
  processes: "Jobs and scripts",
  expressions: "Expressions",
  stores: "Tables and files",
  columns: "Columns",
  edges: "Edges",
  details: "Stages and other details",
};
export type SectionName = keyof typeof SECTIONS;
export const SECTION_NAMES = Object.keys(SECTIONS) as SectionName[];

export const total = (tally: DiffTally) => tally.added + tally.removed + tally.changed;

export function Tally({ tally }: { tally: DiffTally }) {
  return SORTS.filter((sort) => tally[sort] > 0).map((sort) => (
    <Tag key={sort} tone={SIGNS[sort].tone}>
      {number(tally[sort])} {sort}
    </Tag>
  ));
}

type Props = {
  diff: Diff;
  /** It is of a preview, so what it adds has no page. */
  unpublished?: boolean;
  sections?: SectionName[];
  /** Where all of a section that is cut can be read. `null` if the caller pages through it. */
  wholeAt?: ((section: SectionName) => string) | null;
};

export function DiffView({ diff, unpublished, sections = SECTION_NAMES, wholeAt }: Props) {
  const shown = sections.filter((name) => total(diff.counts[name]) > 0);
  return (
    <Ends value={{ before: asOfBefore(diff), unpublished }}>
      {shown.length === 0 && (
        <div className="card">
          <Empty icon={IconEqual} title="No lineage change">
            Moving stages, compiling or exporting again, and new runs do not count as changes.
          </Empty>
        </div>
      )}
      {shown.map((name) => {
        const left = total(diff.counts[name]) - diff[name].length;
        return (
          <Section key={name} title={SECTIONS[name]} action={<Tally tally={diff.counts[name]} />}>
            <ul className="card divided">
              <Rows diff={diff} name={name} />
            </ul>
            {left > 0 && wholeAt !== null && (
              <p className="muted">
                And {number(left)} more. {wholeAt && <Link to={wholeAt(name)}>See them all</Link>}
              </p>
            )}
          </Section>
        );
      })}
      {diff.run_edges > 0 && (
        <p className="muted">Not listed: {counted(diff.run_edges, "edge")} that only recorded runs show.</p>
      )}
    </Ends>
  );
}

/** With no import between the two, only the time tells them apart. */
const asOfBefore = ({ before, after }: Diff) =>
  before.revision === after.revision ? before.time : String(before.revision);

function Rows({ diff, name }: { diff: Diff; name: SectionName }) {
  if (name === "edges") return diff.edges.map((it) => <EdgeRow key={JSON.stringify(it)} it={it} />);
  if (name === "expressions")
    return diff.expressions.map((it) => <ExpressionRow key={`${it.via.id} ${it.asset.id}`} it={it} />);
  return diff[name].map((it) => <AssetRow key={it.asset.id} it={it} />);
}
