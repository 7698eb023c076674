import { Button, TextInput } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Notice } from "./parts";

/** A link or token that is shown once, to be copied. */
export function Secret({ label, value, children }: { label: string; value: string; children: ReactNode }) {
  const { copy, copied, error } = useClipboard();
  return (
    <div className="stack">
      <p className="muted">{children}</p>
      <div className="row">
        <TextInput
          className="grow"
          aria-label={label}
          readOnly
          value={value}
          onFocus={(event) => event.currentTarget.select()}
        />
        <Button onClick={() => copy(value)}>{copied ? "Copied" : "Copy"}</Button>
      </div>
      {error && <Notice tone="warn">The browser would not copy it. Select it and copy it yourself.</Notice>}
    </div>
  );
}
