import { Button, Modal, NativeSelect, TextInput } from "@mantine/core";
import { type FormEvent, type ReactNode, useState } from "react";
import { ApiError, api, unwrap } from "@/api/client";
import { useImportOptions } from "@/api/queries";
import type { Import } from "@/api/types";
import { Notice, Section } from "@/ui/parts";
import { useStart } from "./Decision";

export function Erasing() {
  const sources = useImportOptions().data?.sources.map(({ name }) => name) ?? [];
  return (
    <Section title="Erase for good">
      <div className="erasers">
        <Eraser
          action="Remove the source"
          send={(source, confirm) =>
            unwrap(api.POST("/api/v1/imports/remove-source/", { body: { source, confirm } }))
          }
        >
          <NativeSelect
            name="value"
            size="xs"
            label="Source to remove"
            description="From every revision. What people wrote stays."
            data={[{ value: "", label: "Not chosen" }, ...sources]}
            required
            withAsterisk={false}
          />
        </Eraser>
        <Eraser
          action="Prune history"
          send={(before, confirm) =>
            unwrap(api.POST("/api/v1/imports/prune/", { body: { before, confirm } }))
          }
        >
          <TextInput
            name="value"
            size="xs"
            type="date"
            label="Keep history from"
            description="Answers as of this day or later stay the same."
            required
            withAsterisk={false}
          />
        </Eraser>
      </div>
    </Section>
  );
}

type Props = {
  action: string;
  send: (value: string, confirm: boolean) => Promise<Import>;
  children: ReactNode;
};

function Eraser({ action, send, children }: Props) {
  const [value, setValue] = useState("");
  const erase = useStart((asked: { value: string; confirm: boolean }) => send(asked.value, asked.confirm));
  // Unconfirmed, the server only says what it would erase.
  const asks = erase.error instanceof ApiError && erase.error.status === 409;
  function ask(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const given = String(new FormData(event.currentTarget).get("value"));
    setValue(given);
    erase.mutate({ value: given, confirm: false });
  }
  return (
    <div className="card padded stack">
      <form className="row" style={{ alignItems: "end" }} onSubmit={ask}>
        <div className="grow">{children}</div>
        <Button type="submit" size="xs" variant="default" loading={erase.isPending}>
          {action}…
        </Button>
      </form>
      {erase.error && !asks && <Notice tone="bad">{erase.error.message}</Notice>}
      <Modal
        opened={asks}
        onClose={erase.reset}
        title={`${action}?`}
        closeButtonProps={{ "aria-label": "Close" }}
      >
        <div className="stack">
          <p className="prose">{erase.error?.message}</p>
          <div className="row" style={{ justifyContent: "end" }}>
            <Button variant="default" data-autofocus onClick={erase.reset}>
              Cancel
            </Button>
            <Button color="red.9" onClick={() => erase.mutate({ value, confirm: true })}>
              Erase for good
            </Button>
          </div>
        </div>
      </Modal>
    </div>
  );
}
