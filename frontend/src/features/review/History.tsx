import { Button, SegmentedControl } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "@/api/client";
import { byId } from "@/api/queries";
import type { Asset, Edit } from "@/api/types";
import { useIsSteward } from "@/features/account/session";
import { useMayEdit } from "@/features/glossary/concepts";
import { Confirm } from "@/features/glossary/forms";
import { useEdits } from "@/features/glossary/queries";
import { counted, moment } from "@/ui/format";
import { useUrlState } from "@/ui/hooks";
import { PageHead, Tag } from "@/ui/parts";
import { Empty, PagedList } from "@/ui/states";
import { Changes } from "./Difference";
import { titleOf } from "./ReviewPage";

// A longer edit, such as an import, is folded in the list of all.
const MOST_UNFOLDED = 6;

const deletes = ({ changes }: Edit) => changes.some(({ field, after }) => field === "name" && !after[0]);

function Entry({ edit, bare, children }: { edit: Edit; bare?: boolean; children: ReactNode }) {
  const unlisted = edit.change_count - edit.changes.length;
  const changes = (
    <div className="stack">
      <Changes changes={edit.changes} bare={bare} />
      {unlisted > 0 && <p className="muted">And {counted(unlisted, "more change")}.</p>}
    </div>
  );
  return (
    <li className="stack padded">
      <div className="row">
        <p className="grow">
          <strong>{edit.author || "Headwater"}</strong>{" "}
          <span className="muted">
            · {moment(edit.time)}
            {edit.approver && ` · approved by ${edit.approver}`}
          </span>
        </p>
        {children}
      </div>
      {edit.reason && <blockquote className="prose reason">{edit.reason}</blockquote>}
      {bare || edit.change_count <= MOST_UNFOLDED ? (
        changes
      ) : (
        <details>
          <summary>{titleOf(edit)}</summary>
          {changes}
        </details>
      )}
    </li>
  );
}

/** Who changed one asset, when and why. */
export function History({ asset }: { asset: Asset }) {
  const [chosen, choose] = useState<Edit | null>(null);
  const mayEdit = useMayEdit(asset.type);
  return (
    <section aria-label="History">
      <PagedList
        query={useEdits({ subject: asset.id })}
        empty={<p className="padded muted">Nobody has written anything on this yet.</p>}
      >
        {(edits) => (
          <ol className="card divided">
            {edits.map((edit, at) => (
              <Entry key={edit.id} edit={edit} bare>
                {at === 0 && <Tag>Current</Tag>}
                {at > 0 && mayEdit && !deletes(edit) && (
                  <Button variant="default" size="compact-sm" onClick={() => choose(edit)}>
                    Restore this version
                  </Button>
                )}
              </Entry>
            ))}
          </ol>
        )}
      </PagedList>
      {chosen && (
        <Confirm
          title={`Restore ${asset.name}?`}
          action="Restore"
          send={(form) =>
            unwrap(
              api.POST("/api/v1/edits/{id}/restore/", {
                ...byId(chosen.id),
                body: { ...form, subject: asset.id },
              }),
            )
          }
          onClose={() => choose(null)}
        >
          <p>
            Its fields go back to how they stood on {moment(chosen.time)}. Later versions stay in the history.
          </p>
        </Confirm>
      )}
    </section>
  );
}

export function ChangesPage() {
  const [params, change] = useUrlState();
  const [chosen, choose] = useState<Edit | null>(null);
  const isSteward = useIsSteward();
  const deleting = params.get("show") === "deleted";
  const verb = (edit: Edit) => (deletes(edit) && edit.change_count === 1 ? "Restore" : "Undo");
  return (
    <div className="page">
      <PageHead
        title="Recent changes"
        lead="What people published in the glossary and on assets, newest first."
      >
        <SegmentedControl
          aria-label="Changes"
          data={[
            { value: "all", label: "All" },
            { value: "deleted", label: "Deleted" },
          ]}
          value={deleting ? "deleted" : "all"}
          onChange={(show) => change({ show })}
        />
      </PageHead>
      <PagedList
        query={useEdits({ deleting })}
        empty={
          <Empty
            icon={IconHistory}
            title={deleting ? "Nothing is deleted" : "Nothing has been written yet"}
          />
        }
      >
        {(edits) => (
          <ol className="card divided">
            {edits.map((edit) => (
              <Entry key={edit.id} edit={edit}>
                {isSteward && (
                  <Button variant="default" size="compact-sm" onClick={() => choose(edit)}>
                    {verb(edit)}
                  </Button>
                )}
              </Entry>
            ))}
          </ol>
        )}
      </PagedList>
      {chosen && (
        <Confirm
          title={`Undo “${titleOf(chosen)}”?`}
          action={verb(chosen)}
          send={(body) => unwrap(api.POST("/api/v1/edits/{id}/undo/", { ...byId(chosen.id), body }))}
          onClose={() => choose(null)}
        >
          <p>
            This reverses {counted(chosen.change_count, "change")} as a new edit, which can be undone in turn.
          </p>
        </Confirm>
      )}
    </div>
  );
}
