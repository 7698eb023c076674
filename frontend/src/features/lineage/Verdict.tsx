import { Button, Modal } from "@mantine/core";
import { IconAlertTriangle, IconFilter } from "@tabler/icons-react";
import { useState } from "react";
import type { Lineage } from "@/api/types";
import { AssetLink } from "@/features/assets/links";
import { placeOf } from "@/features/assets/names";
import { GapCard } from "@/features/gaps/GapCard";
import { counted, number } from "@/ui/format";
import { Tag } from "@/ui/parts";
import type { Lookup } from "./lookup";
import type { Question } from "./oldQuestion";
import { ENDS } from "./words";

const FIRST_ENDS = 3;

/** Says how complete the answer is, so that what is missing is never taken for nothing. */
export function Verdict({ report, names, question }: { report: Lineage; names: Lookup; question: Question }) {
  const [gapsOpen, setGapsOpen] = useState(false);
  const { gaps, hidden_indirect: hidden, reached, total } = report;
  const ends = reached.filter((it) => it.final).map((it) => names.asset(it.asset));
  const cut = total > reached.length;
  return (
    <section className="verdict" aria-label="Summary">
      <div className="row wrap">
        <p className="grow">{report.summary}</p>
        {cut && (
          <Button size="compact-xs" onClick={() => question.ask({ limit: String(question.limit * 3) })}>
            Showing the nearest {number(reached.length)} of {number(total)}. Draw more
          </Button>
        )}
        {report.hidden_basis > 0 && (
          <button type="button" className="bare tag tone-good" onClick={() => question.ask({ basis: null })}>
            {counted(report.hidden_basis, "step")} from {question.basis === "design" ? "runs" : "the design"}{" "}
            hidden. Show
          </button>
        )}
        {hidden > 0 ? (
          <button
            type="button"
            className="bare tag tone-process"
            onClick={() => question.ask({ indirect: "true" })}
          >
            <IconFilter size={13} aria-hidden />
            {counted(hidden, "indirect use")} hidden. Show
          </button>
        ) : (
          <Tag>No indirect uses hidden</Tag>
        )}
        {gaps.length > 0 ? (
          <button type="button" className="bare tag tone-warn" onClick={() => setGapsOpen(true)}>
            <IconAlertTriangle size={13} aria-hidden />
            Passes {counted(gaps.length, "gap")}. See why
          </button>
        ) : (
          <Tag>No gaps passed</Tag>
        )}
      </div>
      {ends.length > 0 && !cut && (
        <div className="row wrap verdict-ends">
          <span className="muted">{ENDS[report.direction]}</span>
          {ends.slice(0, FIRST_ENDS).map((asset) => (
            <span key={asset.id} title={placeOf(asset)}>
              <AssetLink asset={asset} label={names.label(asset)} />
            </span>
          ))}
          {ends.length > FIRST_ENDS && (
            <span className="muted">and {number(ends.length - FIRST_ENDS)} more</span>
          )}
        </div>
      )}
      <Modal opened={gapsOpen} onClose={() => setGapsOpen(false)} title="Gaps on the way" size="xl">
        <GapList report={report} />
      </Modal>
    </section>
  );
}

export function GapList({ report }: { report: Lineage }) {
  return (
    <div className="card divided">
      {report.gaps.map((gap) => (
        <GapCard key={gap.id} gap={gap} />
      ))}
    </div>
  );
}
