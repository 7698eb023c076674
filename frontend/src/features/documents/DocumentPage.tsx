import { Button } from "@mantine/core";
import { number } from "@/ui/format";
import { useIdParam, useUrlState } from "@/ui/hooks";
import { PageHead } from "@/ui/parts";
import { Loaded } from "@/ui/states";
import { SourceLines, useDocument } from "./SourceLines";

const AROUND = 100;
const reveal = (line: HTMLElement | null) => line?.scrollIntoView({ block: "center" });

export function DocumentPage() {
  const [params, change] = useUrlState();
  const marked = Number(params.get("line")) || undefined;
  const query = useDocument(useIdParam(), Number(params.get("at")) || marked, AROUND);
  return (
    <Loaded query={query}>
      {({ name, file, first_line, last_line, start, lines }) => {
        const end = start + lines.length - 1;
        const jump = (label: string, line: number) => (
          <Button variant="default" size="xs" onClick={() => change({ at: String(line) })}>
            {label}
          </Button>
        );
        return (
          <div className="page">
            <PageHead
              title={name}
              lead={`Lines ${number(first_line)} to ${number(last_line)} of ${file}. Passwords are masked.`}
            />
            <div className="stack">
              {start > first_line && jump("Earlier lines", Math.max(first_line, start - AROUND))}
              <SourceLines start={start} lines={lines} marked={marked} onMarked={reveal} />
              {end < last_line && jump("Later lines", Math.min(last_line, end + AROUND))}
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}
