import { IconInfoCircle } from "@tabler/icons-react";
import type { Lineage } from "@/api/types";
import { GapCard } from "@/features/gaps/GapCard";
import type { Question } from "@/features/lineage/question";
import { Empty } from "@/ui/states";
import { OtherWay } from "./PathsTo";

export function NothingReached({ report, question }: { report: Lineage; question: Question }) {
  return (
    <div className="report-scroll">
      <div className="page narrow">
        <Empty
          icon={IconInfoCircle}
          title={report.summary}
          action={report.verdict === "no_path" && <OtherWay question={question} />}
        />
        {report.gaps.map((gap) => (
          <GapCard key={gap.id} gap={gap} />
        ))}
      </div>
    </div>
  );
}
