import { Button, Checkbox, CloseButton, Popover, SegmentedControl, Switch } from "@mantine/core";
import { IconFilter } from "@tabler/icons-react";
import { type Ref, useState } from "react";
import { useAsset, useTypeOf } from "@/api/queries";
import { shortName } from "@/features/assets/names";
import { PathsTo } from "@/features/reports/PathsTo";
import { groupingOf, usePicture } from "./framing";
import { LEVELS, type Question, useSummary } from "./question";

export const options = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

const SWITCHES = [
  {
    key: "indirect",
    label: "Indirect",
    hint: "Also the columns that decide which rows arrive: filters, joins, look-ups",
  },
  { key: "control", label: "Control", hint: "Also the sequences that run these jobs" },
] as const;

/** A report has no business level or overview of its own: it shows the data level for both. */
type Props = { question: Question; drawn: boolean; tools: Ref<HTMLDivElement> };

export function Toolbar({ question, drawn, tools }: Props) {
  const { query, level, ask } = question;
  const grouped = drawn && level === "overview";
  return (
    <div className="row wrap toolbar">
      <SegmentedControl
        size="xs"
        aria-label="Level"
        data={options(drawn ? LEVELS : { data: LEVELS.data, stage: LEVELS.stage })}
        value={drawn ? level : query.level}
        disabled={question.insideJob}
        onChange={(level) => ask({ level, open: null, closed: null, select: question.params.get("select") })}
      />
      {grouped && (
        <SegmentedControl
          size="xs"
          aria-label="Group by"
          data={options({ system: "By system", schema: "By schema" })}
          value={groupingOf(question)}
          onChange={(by) => ask({ by })}
        />
      )}
      {SWITCHES.map(({ key, label, hint }) => (
        <Switch
          key={key}
          size="xs"
          label={label}
          wrapperProps={{ title: hint }}
          checked={query[key]}
          disabled={key === "control" && drawn && (grouped || level === "business")}
          onChange={() => ask({ [key]: query[key] ? null : "true" })}
        />
      ))}
      <SegmentedControl
        size="xs"
        aria-label="Basis"
        title="Lineage from the jobs' designs, from their recorded runs, or both"
        data={options({ design: "Design", operational: "Runs", both: "Both" })}
        value={query.basis}
        onChange={(basis) => ask({ basis })}
      />
      {!grouped && <Filters question={question} />}
      <PathsTo question={question} />
      {query.to && <Narrowing words="Paths to" id={query.to} onRemove={() => ask({ to: null })} />}
      {query.through && (
        <Narrowing words="Only through" id={query.through} onRemove={() => ask({ through: null })} />
      )}
      <div ref={tools} className="row toolbar-tools" />
    </div>
  );
}

function Narrowing({ words, id, onRemove }: { words: string; id: number; onRemove: () => void }) {
  const { data } = useAsset(id);
  return (
    <span className="tag tone-accent narrowing" title={data?.path.join(" › ")}>
      <span className="clip">
        {words} {data ? shortName(data) : "…"}
      </span>
      <CloseButton size="xs" aria-label="Show all paths again" onClick={onRemove} />
    </span>
  );
}

function Filters({ question }: { question: Question }) {
  const { filters, ask } = question;
  const [opened, setOpened] = useState(false);
  const typeOf = useTypeOf();
  const picture = usePicture(question, opened).data?.picture;
  const counted = useSummary(question).data?.counts.types ?? {};
  const shown = [...(picture?.boxes ?? []), ...(picture?.processes ?? [])];
  const ids = new Set(shown.map(({ asset }) => asset));
  const types = picture?.assets.filter(({ id }) => ids.has(id)).map(({ type }) => type) ?? [];
  const groups = [
    {
      key: "type",
      label: "Only these types",
      values: [...Object.keys(counted), ...types],
      name: (it: string) => typeOf(it).plural,
    },
    {
      key: "source",
      label: "Only these sources",
      values: shown.flatMap((it) => it.sources),
      name: (it: string) => it,
    },
  ] as const;
  const count = filters.type.length + filters.source.length;
  return (
    <Popover
      opened={opened}
      onChange={setOpened}
      position="bottom-start"
      shadow="md"
      trapFocus
      returnFocus
      clickOutsideEvents={["pointerdown"]}
    >
      <Popover.Target>
        <Button
          variant={count ? "filled" : "default"}
          size="xs"
          leftSection={<IconFilter size={14} />}
          onClick={() => setOpened(!opened)}
        >
          {count ? `Filter: ${count}` : "Filter"}
        </Button>
      </Popover.Target>
      <Popover.Dropdown className="stack filters">
        {groups.map(({ key, label, values, name }) => (
          <Checkbox.Group
            key={key}
            size="xs"
            label={label}
            value={filters[key]}
            onChange={(chosen) => ask({ [key]: chosen })}
          >
            {[...new Set([...values, ...filters[key]])].sort().map((value) => (
              <Checkbox key={value} mt={6} value={value} label={name(value)} />
            ))}
          </Checkbox.Group>
        ))}
        <Button
          variant="default"
          size="xs"
          disabled={!count}
          onClick={() => ask({ type: null, source: null })}
        >
          Clear
        </Button>
      </Popover.Dropdown>
    </Popover>
  );
}
