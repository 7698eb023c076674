import { Button, Textarea } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, unwrap } from "@/api/client";
import { byId, usePaged } from "@/api/queries";
import type { Asset, Change, DraftDetail, Value } from "@/api/types";
import { useIsAdmin, useIsSteward, useSession } from "@/features/account/session";
import { assetUrl } from "@/features/assets/links";
import { useFields } from "@/features/glossary/concepts";
import { Dialog, FieldsForm } from "@/features/glossary/forms";
import { draftUrl, useGlossary, useNotes } from "@/features/glossary/queries";
import { refresh } from "@/features/glossary/submit";
import { assetValue, raw, Values } from "@/features/glossary/values";
import { counted, moment } from "@/ui/format";
import { useIdParam } from "@/ui/hooks";
import { Notice, PageHead, Section } from "@/ui/parts";
import { Loaded, PagedList } from "@/ui/states";
import { Changes, Conflicts } from "./Difference";
import { DraftTag, titleOf } from "./ReviewPage";

type Props = { draft: DraftDetail };
type Verb = "approve" | "reject" | "withdraw";

const decide = (id: number, verb: Verb, comment: string) =>
  unwrap(api.POST(`/api/v1/drafts/{id}/${verb}/`, { ...byId(id), body: { comment } }));

export function DraftPage() {
  const id = useIdParam();
  const query = useQuery({
    queryKey: ["draft", id],
    queryFn: () => unwrap(api.GET("/api/v1/drafts/{id}/", byId(id))),
    staleTime: 0,
  });
  return <Loaded query={query}>{(draft) => <Detail draft={draft} />}</Loaded>;
}

function Detail({ draft }: Props) {
  const changes = usePaged(["draft-changes", draft.id], (query) =>
    unwrap(api.GET("/api/v1/drafts/{id}/changes/", { params: { path: { id: draft.id }, query } })),
  );
  useNoticing(draft.id);
  const unlisted = draft.affected_count - draft.affected.length;
  return (
    <div className="page">
      <PageHead
        title={titleOf(draft)}
        lead={`Draft ${draft.id} by ${draft.author} · ${moment(draft.created)}`}
      >
        <DraftTag status={draft.status} />
        <Revise draft={draft} />
      </PageHead>
      {draft.reason && <blockquote className="prose reason">{draft.reason}</blockquote>}
      <Standing draft={draft} />
      <Section title="Changes" count={draft.change_count}>
        <PagedList query={changes} empty={null}>
          {(rows) => (
            <div className="card divided draft-changes">
              <Changes changes={rows} />
            </div>
          )}
        </PagedList>
      </Section>
      <Section title="Assets affected" count={draft.affected_count}>
        <Values values={draft.affected.map(assetValue)} />
        {draft.affected_count === 0 && <p className="muted">No imported asset is tied to this.</p>}
        {unlisted > 0 && <p className="muted">And {counted(unlisted, "more asset")}.</p>}
      </Section>
      {draft.status === "open" && <Decision draft={draft} />}
    </div>
  );
}

/** The header tells an author of a rejection until they have opened it. */
function useNoticing(id: number) {
  const isSteward = useIsSteward();
  const isNews = useGlossary().data?.rejected.includes(id) && isSteward;
  const { mutate } = useMutation({
    mutationFn: (id: number) => unwrap(api.POST("/api/v1/drafts/{id}/notice/", byId(id))),
    onSuccess: refresh,
  });
  useEffect(() => {
    if (isNews) mutate(id);
  }, [isNews, id, mutate]);
}

/** What became of the draft, or what is in its way. */
function Standing({ draft }: Props) {
  if (draft.decided)
    return (
      <Notice tone={({ approved: "good", rejected: "warn" } as const)[draft.status as string] ?? "plain"}>
        <strong>
          {draft.decided_by} {draft.status === "withdrawn" ? "withdrew" : draft.status} this
        </strong>{" "}
        on {moment(draft.decided)}.<p className="prose">{draft.comment}</p>
      </Notice>
    );
  return (
    <>
      {draft.conflicts.length > 0 && <Conflicts conflicts={draft.conflicts} mine="This draft" />}
      {draft.problems.length > 0 && <Notice tone="bad">{[...new Set(draft.problems)].join(" ")}</Notice>}
      {draft.rivals.length > 0 && (
        <Notice tone="warn">
          <p className="row wrap">
            Other drafts change the same values, and will conflict if this one is approved:
            {draft.rivals.map((id) => (
              <Link key={id} to={draftUrl(id)}>
                Draft {id}
              </Link>
            ))}
          </p>
        </Notice>
      )}
    </>
  );
}

const useIsAuthor = ({ author }: DraftDetail) => useSession().data?.user?.username === author;

function Decision({ draft }: Props) {
  const [comment, setComment] = useState("");
  const [isAuthor, isAdmin] = [useIsAuthor(draft), useIsAdmin()];
  const decision = useMutation({
    mutationFn: (verb: Verb) => decide(draft.id, verb, comment),
    onSettled: refresh,
  });
  if (!useIsSteward()) return null;
  const blocked = draft.conflicts.length + draft.problems.length > 0;
  const deciding = (verb: Verb) => ({
    loading: decision.isPending && decision.variables === verb,
    onClick: () => decision.mutate(verb),
  });
  return (
    <section className="card padded stack decision" aria-label="Decision">
      {decision.error && !blocked && <Notice tone="bad">{decision.error.message}</Notice>}
      {blocked && !isAuthor && (
        <p className="muted">It cannot be approved as it stands. Its author can send it again.</p>
      )}
      <div className="row wrap">
        {isAuthor ? (
          <p className="grow muted">
            {blocked
              ? "It cannot be approved as it stands. Send it again, or withdraw it."
              : "Sent for review. Readers see the approved version until another steward approves."}
          </p>
        ) : (
          <Textarea
            className="grow"
            aria-label="Comment for the author"
            placeholder="A comment for the author, needed to reject"
            autosize
            maxLength={2000}
            value={comment}
            onChange={(event) => setComment(event.currentTarget.value)}
          />
        )}
        {isAuthor ? (
          <Button variant="default" {...deciding("withdraw")}>
            Withdraw
          </Button>
        ) : (
          <Button variant="default" disabled={!comment.trim()} {...deciding("reject")}>
            Reject
          </Button>
        )}
        {(!isAuthor || isAdmin) && (
          <Button disabled={blocked} {...deciding("approve")}>
            Approve
          </Button>
        )}
      </div>
    </section>
  );
}

/** Lets its author work on a draft of one asset again, so that a rejection or conflict loses no typing. */
function Revise({ draft }: Props) {
  const [open, setOpen] = useState(false);
  const [isAuthor, isSteward] = [useIsAuthor(draft), useIsSteward()];
  const { subject } = draft.changes[0] ?? {};
  const isSingle =
    draft.changes.length === draft.change_count &&
    draft.changes.every(
      (it) => it.subject.asset?.id === subject?.asset?.id && (it.field !== "name" || it.after[0]),
    );
  if (!isAuthor || !isSteward || !isSingle || !subject?.asset || draft.status === "approved") return null;
  const form = { draft, asset: subject.asset, onClose: () => setOpen(false) };
  return (
    <>
      <Button variant="default" onClick={() => setOpen(true)}>
        Revise
      </Button>
      {open && (
        <Dialog title={`Revise ${subject.text}`} onClose={form.onClose}>
          {subject.absent ? <Revision {...form} values={{}} /> : <RevisionOfPresent {...form} />}
        </Dialog>
      )}
    </>
  );
}

type Revising = Props & { asset: Asset; onClose: () => void };

function RevisionOfPresent(props: Revising) {
  return (
    <Loaded query={useNotes(props.asset.id)}>
      {({ values }) => <Revision {...props} values={values} />}
    </Loaded>
  );
}

function Revision({ draft, asset, values, onClose }: Revising & { values: Record<string, Value[]> }) {
  const navigate = useNavigate();
  const fields = useFields(asset.type).filter(({ name }) =>
    draft.changes.some(({ field }) => field === name),
  );
  function applied({ field, before, after }: Change) {
    if (!fields.find(({ name }) => name === field)?.many) return after;
    const known = [...before, ...after].map(raw);
    return [...after, ...(values[field] ?? []).filter((it) => !known.includes(raw(it)))];
  }
  return (
    <FieldsForm
      subject={asset}
      fields={fields}
      values={values}
      start={Object.fromEntries(draft.changes.map((change) => [change.field, applied(change)]))}
      onCancel={onClose}
      onDone={async (result) => {
        if (draft.status === "open") await decide(draft.id, "withdraw", "Revised.").finally(refresh);
        navigate(result.draft ? draftUrl(result.draft) : assetUrl(asset.id));
      }}
    />
  );
}
