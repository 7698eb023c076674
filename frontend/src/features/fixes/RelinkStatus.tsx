import "./fixes.css";
import { CloseButton, Loader } from "@mantine/core";
import { IconCircleCheck } from "@tabler/icons-react";
import { useMutationState } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "react-router";
import { number, percent } from "@/ui/format";
import { RELINK, type Relinked } from "./relink";

/** Stands over the page, because a fix that works takes its own form away with the gap. */
export function RelinkStatus() {
  const latest = useMutationState({ filters: { mutationKey: RELINK } }).at(-1);
  const { pathname } = useLocation();
  const [dismissed, dismiss] = useState(0);
  const [page, setPage] = useState(pathname);
  if (page !== pathname) {
    setPage(pathname);
    if (latest?.status === "success") dismiss(latest.submittedAt);
  }
  const shown = latest && latest.submittedAt > dismissed && latest.status !== "error";
  return (
    <div role="status" aria-label="Relinking">
      {shown && (
        <div className="card padded row relink">
          {latest.status === "success" ? (
            <>
              <IconCircleCheck size={20} className="toned tone-good" aria-hidden />
              <Outcome {...(latest.data as Relinked)} />
              <CloseButton aria-label="Dismiss" onClick={() => dismiss(latest.submittedAt)} />
            </>
          ) : (
            <>
              <Loader size={18} />
              <strong>Relinking the graph…</strong>
            </>
          )}
        </div>
      )}
    </div>
  );
}

function Outcome({ run, changes }: Relinked) {
  return (
    <div className="grow">
      <strong>
        {run.revision === null ? "Nothing changed: the catalog already had this." : "The graph is relinked."}
      </strong>
      {changes?.length === 0 && <p className="muted">The traced shares are as they were.</p>}
      {changes?.map(({ before, after }) => (
        <p key={after.source} className="muted prose">
          {after.source} went from {percent(before.traced, before.written)} to{" "}
          {percent(after.traced, after.written)} traced: {number(after.traced)} of {number(after.written)}{" "}
          columns.
          {after.traced < before.traced &&
            after.written >= before.written &&
            " More of them now lead into a gap."}
        </p>
      ))}
    </div>
  );
}
