import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import type { Change, NewEdit } from "@/api/types";
import { Dialog, stay } from "@/features/glossary/forms";
import { Outcome, postEdit, SaveFooter, useSubmit } from "@/features/glossary/submit";

/** The server takes no more in one edit. */
export const MOST_CHANGES = 10_000;

type Props = {
  title: string;
  action: string;
  /** Is given the conflicts that the user has seen. */
  changes: (conflicts: Change[]) => NewEdit["changes"];
  disabled?: boolean;
  onDone: () => void;
  onClose: () => void;
  children: ReactNode;
};

/** Sends many changes as one edit. If they become a draft it says so, and the list behind it stays. */
export function Sending({ title, changes, onDone, onClose, children, ...footer }: Props) {
  const submit = useSubmit(
    (submission, conflicts) => postEdit({ ...submission, changes: changes(conflicts) }),
    ({ edit }) => edit && onDone(),
  );
  return (
    <Dialog title={title} onClose={submit.data?.draft ? onDone : onClose}>
      {submit.data?.draft ? (
        <div className="stack">
          <Outcome result={submit.data} />
          <Button size="xs" ml="auto" autoFocus onClick={onDone}>
            Done
          </Button>
        </div>
      ) : (
        <form className="stack" onSubmit={stay}>
          {children}
          <SaveFooter submit={submit} overrule="Save mine over theirs" onCancel={onClose} {...footer} />
        </form>
      )}
    </Dialog>
  );
}
