import { Select } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { useMemo, useRef } from "react";
import { endsOf, type Graph, isStub } from "./graph/model";

/** Finds among all that the picture holds, bundled columns included. */
export function Find({ graph, onFound }: { graph: Graph; onFound: (id: string) => void }) {
  const input = useRef<HTMLInputElement>(null);
  useHotkeys([["f", () => input.current?.focus()]]);
  const names = useMemo(
    () =>
      endsOf(graph)
        .filter(({ box, spot }) => !isStub(box) && (spot === box || box.role !== "writer"))
        .map(({ box, spot }) => ({
          value: spot.id,
          label: spot === box ? `${box.title} (${box.subtitle})` : `${box.title}.${spot.title}`,
        })),
    [graph],
  );
  return (
    <Select
      ref={input}
      aria-label="Find in the picture"
      placeholder="Find"
      size="xs"
      w={130}
      searchable
      selectFirstOptionOnChange
      limit={30}
      data={names}
      value={null}
      onChange={(id) => id && onFound(id)}
      nothingFoundMessage="Not in the part that is drawn. The list has every asset."
      leftSection={<IconSearch size={14} />}
      rightSection={<span />}
      rightSectionWidth={6}
      comboboxProps={{ width: 380, position: "bottom-end", shadow: "md", keepMounted: false }}
    />
  );
}
