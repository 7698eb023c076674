import { Button } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { api, unwrap } from "@/api/client";
import { byId, usePaged } from "@/api/queries";
import { humanise, moment, number } from "@/ui/format";
import { Section, Table, Tag } from "@/ui/parts";
import { PagedList } from "@/ui/states";
import { Confirm } from "../forms";
import { draftUrl } from "../queries";
import { GROUP_NAMES, GROUPS } from "./PreviewRows";
import type { PastImport } from "./upload";

export function PastImports() {
  const query = usePaged(["glossary-imports"], (window) =>
    unwrap(api.GET("/api/v1/glossary/imports/", { params: { query: window } })),
  );
  const [undoing, setUndoing] = useState<PastImport>();
  return (
    <Section title="Past imports" count={query.data?.count}>
      <PagedList query={query} empty={<p className="padded muted">No file has been imported yet.</p>}>
        {(runs) => (
          <Table head={["File", "By", "When", "Rows", "State"]}>
            {runs.map((run) => (
              <tr key={run.id}>
                <td className="row-difference">{run.file_names.join(", ")}</td>
                <td>{run.author}</td>
                <td className="muted nowrap">{moment(run.created)}</td>
                <td className="muted">{summary(run)}</td>
                <td>
                  <div className="row">
                    <span className="grow">
                      <State run={run} />
                    </span>
                    {run.stands && (
                      <Button variant="default" size="compact-xs" onClick={() => setUndoing(run)}>
                        Undo
                      </Button>
                    )}
                  </div>
                </td>
              </tr>
            ))}
          </Table>
        )}
      </PagedList>
      {undoing && (
        <Confirm
          title={`Undo the import of ${undoing.file_names[0]}?`}
          action="Undo the import"
          danger
          send={(body) =>
            unwrap(api.POST("/api/v1/glossary/imports/{id}/undo/", { ...byId(undoing.id), body }))
          }
          onClose={() => setUndoing(undefined)}
        >
          <p>What it added to the glossary goes, and what it changed is put back. The history keeps both.</p>
        </Confirm>
      )}
    </Section>
  );
}

const summary = ({ counts }: PastImport) =>
  GROUP_NAMES.filter((name) => counts[name] > 0)
    .map((name) => `${number(counts[name])} ${GROUPS[name].toLowerCase()}`)
    .join(", ");

function State({ run }: { run: PastImport }) {
  if (run.draft && !run.edit)
    return (
      <Link to={draftUrl(run.draft)}>
        {run.draft_status === "open" ? "Waiting for review" : humanise(run.draft_status ?? "")}
      </Link>
    );
  return run.stands ? <Tag tone="good">Published</Tag> : <Tag>Undone or replaced</Tag>;
}
