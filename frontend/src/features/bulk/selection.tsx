import "./bulk.css";
import { Checkbox } from "@mantine/core";
import { useState } from "react";

/** Rows that leave the list leave the selection too. */
export function useSelection<T>(rows: T[], keyOf: (row: T) => string | number) {
  const [keys, setKeys] = useState(new Set<string | number>());
  const has = (row: T) => keys.has(keyOf(row));
  const chosen = rows.filter(has);
  const choose = (some: T[]) => setKeys(new Set(some.map(keyOf)));
  const isWhole = chosen.length === rows.length;
  return {
    chosen,
    clear: () => choose([]),
    allBox: (
      <Checkbox
        size="xs"
        aria-label="Select all that are listed"
        checked={isWhole}
        indeterminate={chosen.length > 0 && !isWhole}
        onChange={() => choose(isWhole ? [] : rows)}
      />
    ),
    cell: (row: T, name: string) => (
      <td className="tick">
        <Checkbox
          size="xs"
          aria-label={`Select ${name}`}
          checked={has(row)}
          onChange={() => choose(has(row) ? chosen.filter((it) => it !== row) : [...chosen, row])}
        />
      </td>
    ),
  };
}
