import { Button, SegmentedControl } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { NoSteps } from "@/features/lineage/NoSteps";
import type { Question } from "@/features/lineage/question";
import { counted, number } from "@/ui/format";
import { ListReport, ReportFrame } from "./ListReport";
import { type Answer, useAnswer } from "./rows";
import { Steps } from "./Steps";

const FIRST_ASSETS = 1000;
const ROWS = [
  { value: "assets", label: "Assets" },
  { value: "steps", label: "Step by step" },
];

export default function TextReport({ question }: { question: Question }) {
  const rows = question.params.get("rows") === "steps" ? "steps" : "assets";
  const lead = (
    <SegmentedControl
      size="xs"
      aria-label="Rows of"
      data={ROWS}
      value={rows}
      onChange={(value) => question.ask({ rows: value === "steps" ? value : null })}
    />
  );
  const Report = rows === "steps" ? StepReport : ListReport;
  return <Report question={question} lead={lead} />;
}

function StepReport({ question, lead }: { question: Question; lead: ReactNode }) {
  const [limit, setLimit] = useState(FIRST_ASSETS);
  const query = useAnswer(question.asset.id, question.query, limit);
  const count = ({ report: { total, reached } }: Answer) =>
    total > reached.length ? (
      <Button size="compact-xs" onClick={() => setLimit(3 * limit)}>
        The steps to the nearest {number(reached.length)} of {number(total)} assets. Show more
      </Button>
    ) : (
      `Every step to ${counted(total, "asset")}${Object.values(question.filters).flat().length ? ", unfiltered" : ""}`
    );
  return (
    <ReportFrame question={question} query={query} tools={lead} count={count}>
      {({ report }) =>
        report.edges.length > 0 ? <Steps report={report} /> : <NoSteps question={question} />
      }
    </ReportFrame>
  );
}
