import { useSearchParams } from "react-router";
import { number } from "@/ui/format";
import { useIdParam } from "@/ui/hooks";
import { Notice, PageHead } from "@/ui/parts";
import { Loaded } from "@/ui/states";
import { Listing } from "./Listing";
import { useDocument } from "./SourceLines";

export function DocumentPage() {
  const line = Math.trunc(Number(useSearchParams()[0].get("line"))) || undefined;
  const query = useDocument(useIdParam(), { line: 1, around: 0 });
  return (
    <Loaded query={query}>
      {({ id, name, file, source, rewritten_as: format, first_line: first, last_line: last }) => {
        const marked = line && line >= first && line <= last ? line : undefined;
        return (
          <div className="page document">
            <PageHead
              title={name}
              lead={`${source} · Lines ${number(first)} to ${number(last)} of ${file}${format && `, written out as ${format}`}. Passwords are masked.`}
            />
            {line !== marked && (
              <Notice tone="warn">
                This document has no line {line}. It may have changed since the link was made.
              </Notice>
            )}
            <Listing key={id} document={id} first={first} last={last} marked={marked} />
          </div>
        );
      }}
    </Loaded>
  );
}
