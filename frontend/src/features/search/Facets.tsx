import { Checkbox } from "@mantine/core";
import { useState } from "react";
import { atLeast } from "./hits";
import { FACETS, type Facet } from "./queries";

const SHOWN_AT_FIRST = 6;

type Props = { facet: Facet; chosen: string[]; onChange: (chosen: string[]) => void };

export function FacetChoices({ facet, chosen, onChange }: Props) {
  const [all, setAll] = useState(false);
  const shown = facet.values.filter(({ value }, at) => all || at < SHOWN_AT_FIRST || chosen.includes(value));
  if (shown.length === 0) return null;
  return (
    <fieldset className="facet">
      <legend>{FACETS[facet.name]}</legend>
      {shown.map((choice) => (
        <Checkbox
          key={choice.value}
          size="xs"
          checked={chosen.includes(choice.value)}
          onChange={({ currentTarget: { checked } }) =>
            onChange(checked ? [...chosen, choice.value] : chosen.filter((it) => it !== choice.value))
          }
          label={
            <>
              <span className="grow clip" title={choice.label}>
                {choice.label}
              </span>{" "}
              <span className="muted">{atLeast(choice)}</span>
            </>
          }
        />
      ))}
      {shown.length < facet.values.length && (
        <button type="button" className="bare text-button small" onClick={() => setAll(true)}>
          Show {facet.values.length - shown.length} more
        </button>
      )}
    </fieldset>
  );
}
