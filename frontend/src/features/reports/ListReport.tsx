import "./lists.css";
import { Button, Loader } from "@mantine/core";
import { IconFilterOff } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { NoSteps } from "@/features/lineage/NoSteps";
import type { Question } from "@/features/lineage/question";
import { counted, number } from "@/ui/format";
import { Empty, Failure, Loading } from "@/ui/states";
import { Download } from "./Download";
import { Filters } from "./Filters";
import { RowTable } from "./RowTable";
import { type Answer, listingOf, NO_FILTERS, useAnswer } from "./rows";

type Props = { question: Question; final?: boolean; lead?: ReactNode };

/** A row for each asset reached, or for each final one. */
export function ListReport({ question, final = false, lead }: Props) {
  const query = useAnswer(question.asset.id, listingOf(question, final));
  const noun = !final ? "asset" : `ultimate ${question.query.direction === "upstream" ? "source" : "target"}`;
  function count({ report: { total, counts } }: Answer) {
    const all = final ? counts.final : counts.reached;
    return (total < all ? `${number(total)} of ` : "") + counted(all, noun);
  }
  const clear = (
    <Button variant="default" size="xs" onClick={() => question.ask(NO_FILTERS)}>
      Clear the filters
    </Button>
  );
  function body(answer: Answer) {
    const { total, counts } = answer.report;
    if (total > 0) return <RowTable answer={answer} question={question} />;
    if (counts.reached === 0) return <NoSteps question={question} />;
    return final && counts.final === 0 ? (
      <Empty icon={IconFilterOff} title="None on these paths is final">
        Something lies beyond each of the {counted(counts.reached, "asset")} that they pass.
      </Empty>
    ) : (
      <Empty icon={IconFilterOff} title="The filters leave no row" action={clear}>
        They hide {counted(final ? counts.final : counts.reached, noun)}.
      </Empty>
    );
  }
  return (
    <ReportFrame
      question={question}
      query={query}
      tools={
        <>
          {lead}
          <Filters />
        </>
      }
      count={count}
    >
      {body}
    </ReportFrame>
  );
}

type FrameProps = {
  question: Question;
  query: ReturnType<typeof useAnswer>;
  tools: ReactNode;
  count: (answer: Answer) => ReactNode;
  children: (answer: Answer) => ReactNode;
};

export function ReportFrame({ question, query, tools, count, children }: FrameProps) {
  const { data: answer, error } = query;
  return (
    <div className="list-report" aria-busy={query.isFetching}>
      <div className="row wrap list-tools">
        {tools}
        <output className="row grow muted small nowrap" aria-label="Rows">
          {query.isFetching && <Loader size={13} />}
          {answer && count(answer)}
        </output>
        {answer && (
          <Download url={`/api/v1/assets/${question.asset.id}/lineage/`} query={answer.pinned} audit />
        )}
      </div>
      {error ? (
        <Failure error={error} retry={() => query.refetch()} />
      ) : answer ? (
        children(answer)
      ) : (
        <Loading />
      )}
    </div>
  );
}
