import "./bulk.css";
import { Checkbox } from "@mantine/core";
import { useState } from "react";

/** Rows that leave the list leave the selection too. */
export function useSelection<T>(rows: T[], keyOf: (row: T) => string | number) {
  const [keys, setKeys] = useState(new Set<string | number>());
  const has = (row: T) => keys.has(keyOf(row));
  const chosen = rows.filter(has);
  const choose = (some: T[]) => setKeys(new Set(some.map(keyOf)));
  function box(some: T[], label: string) {
    const held = some.filter(has).length;
    const isWhole = held === some.length;
    return (
      <Checkbox
        size="xs"
        radius={4}
        aria-label={label}
        checked={isWhole}
        indeterminate={held > 0 && !isWhole}
        onChange={() => choose(isWhole ? chosen.filter((it) => !some.includes(it)) : [...chosen, ...some])}
      />
    );
  }
  return {
    chosen,
    clear: () => choose([]),
    box,
    allBox: box(rows, "Select all that are listed"),
    cell: (row: T, name: string) => <td className="tick">{box([row], `Select ${name}`)}</td>,
  };
}
