import { Button, Textarea } from "@mantine/core";
import { IconHistory, IconMessage } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { AS_OF } from "@/api/asOf";
import { api, unwrap } from "@/api/client";
import { byId } from "@/api/queries";
import type { Asset, Notes } from "@/api/types";
import { useSession } from "@/features/account/session";
import { History } from "@/features/review/History";
import { counted, moment } from "@/ui/format";
import { useUrlState } from "@/ui/hooks";
import { Notice } from "@/ui/parts";
import { refresh } from "./submit";

type Props = { asset: Asset; notes: Notes };

/** One line of buttons, which open an asset's comments or its history. */
export function Activity({ asset, notes, children }: Props & { children?: ReactNode }) {
  const [params, change] = useUrlState();
  const [text, setText] = useState("");
  const open = params.get("notes");
  const { length } = notes.comments;
  const panels = [
    {
      name: "comments",
      label: length ? counted(length, "comment") : AS_OF ? "No comments" : "Comment",
      icon: IconMessage,
    },
    { name: "history", label: "History of edits", icon: IconHistory },
  ];
  return (
    <div className="stack">
      <div className="row wrap activity">
        {children}
        {panels.map(({ name, label, icon: Glyph }) => (
          <Button
            key={name}
            variant="subtle"
            size="compact-sm"
            className="quiet"
            leftSection={<Glyph size={14} />}
            aria-expanded={open === name}
            onClick={() => change({ notes: open === name ? null : name }, { replace: true })}
          >
            {label}
          </Button>
        ))}
      </div>
      {open === "comments" && <Comments asset={asset} notes={notes} text={text} setText={setText} />}
      {open === "history" && <History asset={asset} />}
    </div>
  );
}

function Comments({
  asset,
  notes,
  text,
  setText,
}: Props & { text: string; setText: (text: string) => void }) {
  const user = useSession().data?.user;
  const add = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/comments/", { body: { assets: [asset.id], text } })),
    onSuccess: () => {
      setText("");
      return refresh();
    },
  });
  const remove = useMutation({
    mutationFn: (id: number) => unwrap(api.DELETE("/api/v1/comments/{id}/", byId(id))),
    onSuccess: refresh,
  });
  const error = add.error ?? remove.error;
  return (
    <section className="card divided" aria-label="Comments">
      {notes.comments.map(({ id, author, time, text }) => (
        <article key={id} className="padded">
          <div className="row">
            <strong>{author}</strong>
            <span className="muted small grow">{moment(time)}</span>
            {!AS_OF && (user?.username === author || user?.role === "admin") && (
              <Button variant="subtle" size="compact-xs" className="quiet" onClick={() => remove.mutate(id)}>
                Remove
              </Button>
            )}
          </div>
          <p className="prose">{text}</p>
        </article>
      ))}
      {AS_OF ? (
        notes.comments.length === 0 && <p className="padded muted">Nobody had commented.</p>
      ) : (
        <div className="stack padded">
          {error && <Notice tone="bad">{error.message}</Notice>}
          <div className="row">
            <Textarea
              className="grow"
              aria-label="Your comment"
              placeholder="Ask a question, or say what you know"
              autosize
              value={text}
              onChange={(event) => setText(event.currentTarget.value)}
            />
            <Button
              variant="default"
              disabled={!text.trim()}
              loading={add.isPending}
              onClick={() => add.mutate()}
            >
              Post
            </Button>
          </div>
        </div>
      )}
    </section>
  );
}
