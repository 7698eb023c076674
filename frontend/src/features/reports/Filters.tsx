import { NativeSelect, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { IconFilter } from "@tabler/icons-react";
import { useEffect, useRef, useState } from "react";
import { humanise } from "@/ui/format";
import { useUrlState } from "@/ui/hooks";
import { CERTAINTIES, KINDS } from "./rows";

export function Filters() {
  const [params, change] = useUrlState();
  const addressed = params.get("text") ?? "";
  const [text, setText] = useState(addressed);
  const input = useRef<HTMLInputElement>(null);
  const address = useDebouncedCallback(
    (next: string) => change({ text: next || null }, { replace: true }),
    200,
  );
  // Follows the address when something else changes it, such as the Back button.
  useEffect(() => {
    if (document.activeElement !== input.current) setText(addressed);
  }, [addressed]);
  return (
    <>
      <TextInput
        ref={input}
        size="xs"
        w={200}
        aria-label="Filter by path or job"
        placeholder="Filter by path or job"
        maxLength={500}
        leftSection={<IconFilter size={14} aria-hidden />}
        value={text}
        onChange={({ currentTarget: { value } }) => {
          setText(value);
          address(value);
        }}
      />
      {Object.entries({ kind: KINDS, certainty: CERTAINTIES }).map(([name, values]) => {
        // The address may name several at once.
        const chosen = values.filter((it) => params.getAll(name).includes(it)).join(" or ");
        const offered = [...new Set(["", ...values, chosen])];
        return (
          <NativeSelect
            key={name}
            size="xs"
            aria-label={humanise(name)}
            value={chosen}
            data={offered.map((value) => ({ value, label: humanise(value) || `Any ${name}` }))}
            onChange={({ currentTarget: { value } }) => change({ [name]: value || null })}
          />
        );
      })}
    </>
  );
}
