import { Button, Textarea } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { api, unwrap } from "@/api/client";
import { Notice, PageHead } from "@/ui/parts";
import { Loading } from "@/ui/states";
import { Answers } from "./Answers";

/** The list stands after the `#`, which no server sees, since servers refuse long addresses. */
export default function DropPage() {
  const { hash, search } = useLocation();
  const navigate = useNavigate();
  const names = new URLSearchParams(hash.slice(1)).get("names") ?? "";
  const body = { names, as_of: new URLSearchParams(search).get("as_of") ?? undefined };
  const answer = useQuery({
    queryKey: ["can-drop", body],
    queryFn: () => unwrap(api.POST("/api/v1/can-drop/", { body })),
    enabled: names !== "",
    gcTime: 0,
  });
  function check(text: string) {
    if (text === names) answer.refetch();
    else navigate({ search, hash: String(new URLSearchParams({ names: text })) });
  }
  return (
    <div className="page">
      <PageHead
        title="Can we drop these?"
        lead="See what still uses each table, view, file or column. The catalog knows only what was imported into it."
      />
      <NamesForm key={names} names={names} busy={answer.isFetching} onCheck={check} />
      {answer.error ? (
        <Notice tone="bad">{answer.error.message}</Notice>
      ) : answer.data ? (
        <Answers report={answer.data} names={names} />
      ) : (
        answer.isFetching && <Loading />
      )}
    </div>
  );
}

function NamesForm({
  names,
  busy,
  onCheck,
}: {
  names: string;
  busy: boolean;
  onCheck: (text: string) => void;
}) {
  const [text, setText] = useState(names);
  return (
    <form
      className="row"
      style={{ alignItems: "end" }}
      onSubmit={(event) => {
        event.preventDefault();
        onCheck(text);
      }}
    >
      <Textarea
        className="grow"
        label="Names"
        description="Up to 500: one to a line, with commas between them, or as pasted from a spreadsheet."
        placeholder={"MART.FACT_SALES\nCUSTOMERS.FAX_NUMBER\n/data/out/sales.csv"}
        rows={names ? 3 : 8}
        resize="vertical"
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Button type="submit" disabled={!text.trim()} loading={busy}>
        Check
      </Button>
    </form>
  );
}
