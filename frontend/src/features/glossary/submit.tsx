import "./glossary.css";
import { Button, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { ApiError, api, queryClient, unwrap } from "@/api/client";
import type { Change, Conflict, NewEdit, Submitted } from "@/api/types";
import { useIsAdmin } from "@/features/account/session";
import { Conflicts } from "@/features/review/Difference";
import { Notice } from "@/ui/parts";
import { draftUrl, useGlossary } from "./queries";

export type Submission = { reason: string; publish: boolean };
export type Result = Pick<Submitted, "edit" | "draft">;

export const postEdit = (body: NewEdit) => unwrap(api.POST("/api/v1/edits/", { body }));

/** What people write shows on nearly every page, so all are read again. */
export const refresh = () =>
  queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "asset-types" });

const conflictsOf = (error: Error | null) =>
  (error instanceof ApiError && error.status === 409 && (error.body as Conflict).conflicts) || [];

/**
 * Sends a write that the review rule applies to. After a conflict, `send` is given what stands now,
 * which the user has seen: a caller that can overrule it uses that as `before`.
 */
export function useSubmit<T extends Result>(
  send: (submission: Submission, seen: Change[]) => Promise<T>,
  onDone?: (result: T) => void,
) {
  const [conflicts, setConflicts] = useState<Change[]>([]);
  const mutation = useMutation({
    mutationFn: (submission: Submission) => send(submission, conflicts),
    onError(error) {
      const found = conflictsOf(error);
      if (found.length > 0) refresh();
      const isNew = (old: Change) =>
        !found.some((it) => it.field === old.field && it.subject.asset?.id === old.subject.asset?.id);
      setConflicts([...conflicts.filter(isNew), ...found]);
    },
    async onSuccess(result) {
      setConflicts([]);
      await refresh();
      onDone?.(result);
    },
  });
  return { ...mutation, conflicts };
}
export type Submit = ReturnType<typeof useSubmit<Result>>;

type Props = {
  submit: Pick<Submit, "mutate" | "isPending" | "variables" | "error" | "data" | "conflicts">;
  /** The button's word while review is off. */
  action?: string;
  /** Its word after a conflict, if sending again overrules the other change. */
  overrule?: string;
  danger?: boolean;
  disabled?: boolean;
  onCancel?: () => void;
};

/** The end of every form that writes. Inside a `<form>` that prevents its default, Enter presses its button. */
export function SaveFooter({ submit, action = "Save", overrule, danger, disabled, onCancel }: Props) {
  const [reason, setReason] = useState("");
  const review = useGlossary().data?.review;
  const isAdmin = useIsAdmin();
  const { conflicts, error, isPending, variables } = submit;
  const sending = (publish: boolean) => ({
    size: "xs",
    disabled: disabled || isPending,
    loading: isPending && variables?.publish === publish,
    onClick: () => submit.mutate({ reason, publish }),
  });
  return (
    <div className="stack">
      {conflicts.length > 0 && <Conflicts conflicts={conflicts} mine="Yours" />}
      {error && conflictsOf(error).length === 0 && <Notice tone="bad">{error.message}</Notice>}
      {submit.data && <Outcome result={submit.data} />}
      <div className="row wrap save-footer">
        <TextInput
          size="xs"
          aria-label="Reason"
          placeholder="Why? Kept in the history"
          maxLength={2000}
          value={reason}
          onChange={(event) => setReason(event.currentTarget.value)}
        />
        {onCancel && (
          <Button size="xs" variant="default" onClick={onCancel}>
            Cancel
          </Button>
        )}
        {review && isAdmin && (
          <Button variant="default" {...sending(true)}>
            Publish now
          </Button>
        )}
        <Button type="submit" color={danger ? "red.9" : undefined} {...sending(false)}>
          {review ? "Send for review" : (conflicts.length > 0 && overrule) || action}
        </Button>
      </div>
    </div>
  );
}

export function Outcome({ result: { edit, draft } }: { result: Result }) {
  if (!draft) return <Notice tone={edit ? "good" : "plain"}>{edit ? "Saved." : "Nothing changed."}</Notice>;
  return (
    <Notice tone="accent">
      <p>
        Sent for review as <Link to={draftUrl(draft)}>draft {draft}</Link>. It shows once another steward
        approves it.
      </p>
    </Notice>
  );
}
