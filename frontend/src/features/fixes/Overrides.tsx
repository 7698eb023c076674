import { Button, NativeSelect, TextInput } from "@mantine/core";
import { useState } from "react";
import { useLocation } from "react-router";
import type { StageLink } from "@/api/types";
import { useIsAdmin } from "@/features/account/session";
import { Notice, Section } from "@/ui/parts";
import { ShowMore } from "@/ui/states";
import { FixForm } from "./controls";
import { FixTable } from "./FixTable";
import { useFixes } from "./relink";

export const OVERRIDE_HASH = "#override";

type Props = { stage: number; inputs: StageLink[]; outputs: StageLink[] };

const reveal = (form: HTMLElement | null) => form?.scrollIntoView({ block: "center" });

export function Overrides(props: Props) {
  const admin = useIsAdmin();
  const asked = useLocation().hash === OVERRIDE_HASH;
  const [clicked, setClicked] = useState(false);
  const query = useFixes({ kind: "override", asset: props.stage });
  const fixes = query.data?.rows ?? [];
  const possible = props.outputs.some((link) => link.columns.length > 0);
  if (fixes.length === 0 && !(admin && (possible || asked))) return null;
  return (
    <Section title="Overrides" count={query.data?.count}>
      {fixes.length > 0 && <FixTable fixes={fixes} />}
      <ShowMore query={query} />
      {admin && !possible && (
        <Notice tone="plain">
          An override leads to a column of an output link, and this stage has none.
        </Notice>
      )}
      {admin && possible && (
        <div className="card padded stack" ref={asked ? reveal : undefined}>
          <div className="row wrap">
            <p className="grow muted">
              Say what feeds an output column. That replaces what was read for it, and outlives later imports.
            </p>
            {!(asked || clicked) && (
              <Button variant="default" size="xs" onClick={() => setClicked(true)}>
                Add an override
              </Button>
            )}
          </div>
          {(asked || clicked) && <OverrideForm {...props} />}
        </div>
      )}
    </Section>
  );
}

const columnsOf = (links: StageLink[], name: string) => [
  { value: "", label: "Choose" },
  ...(links.find((link) => link.name === name)?.columns.map((column) => column.name) ?? []),
];

function OverrideForm({ stage, inputs, outputs }: Props) {
  const [input, setInput] = useState(inputs[0]?.name ?? "");
  const [output, setOutput] = useState(outputs[0]?.name ?? "");
  const [edge, setEdge] = useState("direct");
  const filters = edge === "filter" && input !== "";
  return (
    <FixForm action="Save override" fix={{ kind: "override", asset: stage, edge: "direct" }}>
      <NativeSelect
        size="xs"
        name="input_link"
        label="Input link"
        data={[...inputs.map(({ name }) => name), { value: "", label: "None: made here" }]}
        value={input}
        onChange={(event) => setInput(event.currentTarget.value)}
      />
      <NativeSelect
        key={`from ${input}`}
        size="xs"
        name="input_column"
        label="Input column"
        required
        disabled={!input}
        data={columnsOf(inputs, input)}
      />
      <NativeSelect
        size="xs"
        name="edge"
        label="Effect"
        disabled={!input}
        data={[
          { value: "direct", label: "Direct: gives the value" },
          { value: "filter", label: "Filter: picks the rows" },
        ]}
        value={filters ? "filter" : "direct"}
        onChange={(event) => setEdge(event.currentTarget.value)}
      />
      <NativeSelect
        size="xs"
        name="output_link"
        label="Output link"
        data={outputs.map(({ name }) => name)}
        value={output}
        onChange={(event) => setOutput(event.currentTarget.value)}
      />
      <NativeSelect
        key={`to ${output}`}
        size="xs"
        name="output_column"
        label="Output column"
        required
        disabled={filters}
        data={columnsOf(outputs, output)}
      />
      <TextInput
        size="xs"
        name="description"
        label="Description"
        placeholder="Shown as the expression in reports"
        maxLength={1000}
        style={{ flexBasis: "70%" }}
      />
    </FixForm>
  );
}
