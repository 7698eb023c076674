import { ActionIcon, Button, Popover, TextInput } from "@mantine/core";
import { IconClockOff, IconHistory } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Outlet, useLocation } from "react-router";
import { AS_OF, thisPageAsOf } from "@/api/asOf";
import { api, unwrap } from "@/api/client";
import { useOverview } from "@/api/queries";
import { utc } from "@/ui/format";
import { DeadEnd } from "@/ui/states";

const isRevision = (asOf: string) => /^\d+$/.test(asOf);
const isDate = (asOf: string) => /^\d{4}-\d\d-\d\d$/.test(asOf);

export function MomentPicker() {
  const [opened, setOpened] = useState(false);
  return (
    <Popover opened={opened} onChange={setOpened} position="bottom-end" width={290} shadow="md" trapFocus>
      <Popover.Target>
        <ActionIcon
          variant="subtle"
          color="gray"
          aria-label="Look at the past"
          title="Look at the past"
          onClick={() => setOpened(!opened)}
        >
          <IconHistory size={17} />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown className="stack">
        <strong>Show the catalog as of</strong>
        <Choice label="The end of a day (UTC)" type="date" max={new Date().toISOString().slice(0, 10)} />
        <Choice label="A revision" type="number" min={1} />
      </Popover.Dropdown>
    </Popover>
  );
}

function Choice(input: { label: string; type: "date" | "number"; min?: number; max?: string }) {
  const fits = input.type === "date" ? isDate : isRevision;
  const [asOf, setAsOf] = useState(AS_OF && fits(AS_OF) ? AS_OF : "");
  const go = useMutation({
    mutationFn: () => unwrap(api.GET("/api/v1/overview/", { params: { query: { as_of: asOf } } })),
    onSuccess: () => location.assign(thisPageAsOf(asOf)),
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        go.mutate();
      }}
    >
      <TextInput
        {...input}
        size="xs"
        value={asOf}
        onChange={(event) => setAsOf(event.currentTarget.value)}
        error={go.error?.message}
        inputContainer={(field) => (
          <div className="row">
            <div className="grow">{field}</div>
            <Button type="submit" size="xs" variant="default" disabled={!asOf} loading={go.isPending}>
              Show
            </Button>
          </div>
        )}
      />
    </form>
  );
}

export function PastBanner({ asOf }: { asOf: string }) {
  const { data, error } = useOverview();
  useLocation(); // The way back leads to the page that is shown now.
  const published = data?.updated && `published ${utc(data.updated)}`;
  const detail = isRevision(asOf)
    ? published
    : data && (published ? `revision ${data.revision}, ${published}` : "before any import");
  return (
    <section className="row wrap past-banner" aria-label="The past">
      <IconHistory size={18} aria-hidden />
      <p className="grow">
        <strong>You are looking at the past: {inWords(asOf)}</strong>
        {detail && ` (${detail})`}. {error ? error.message : "Nothing can be changed here."}
      </p>
      <Button component="a" href={thisPageAsOf(null)} size="compact-sm" variant="default">
        Back to the present
      </Button>
    </section>
  );
}

function inWords(asOf: string) {
  if (isRevision(asOf)) return `revision ${asOf}`;
  // The server takes a time without a zone as UTC.
  const time = isDate(asOf) || /(Z|[+-]\d\d:?\d\d)$/.test(asOf) ? asOf : `${asOf}Z`;
  if (Number.isNaN(Date.parse(time))) return asOf;
  return isDate(asOf) ? `the end of ${utc(time, { timeStyle: undefined })}` : utc(time);
}

export function PresentOnly() {
  if (!AS_OF) return <Outlet />;
  return (
    <DeadEnd icon={IconClockOff} title="This page has no past">
      It shows and changes how things are now. <a href={thisPageAsOf(null)}>Open it in the present</a>.
    </DeadEnd>
  );
}
