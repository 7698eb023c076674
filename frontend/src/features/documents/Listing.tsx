import { useQueries } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useRef } from "react";
import { Link } from "react-router";
import { Failure } from "@/ui/states";
import { highlight } from "./highlight";
import { documentQuery, documentUrl, Tokens } from "./SourceLines";

/** In pixels; documents.css agrees. */
const LINE_HEIGHT = 20;
const PADDING = 8;
const CHUNK = 1000;

const toTokens = ({ lines, language }: { lines: string[]; language: string }) => highlight(lines, language);

type Props = { document: number; first: number; last: number; marked?: number; maxHeight?: number };

/** Lines `first` to `last` of a document. Only those near the screen are fetched and drawn. */
export function Listing({ document, first, last, marked, maxHeight }: Props) {
  const scroller = useRef<HTMLElement>(null);
  const count = last - first + 1;
  const list = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    paddingStart: PADDING,
    paddingEnd: PADDING,
    overscan: 40,
  });
  useEffect(() => {
    if (marked) list.scrollToIndex(marked - first, { align: "center" });
  }, [list, marked, first]);

  const rows = list.getVirtualItems();
  const chunkOf = (index: number) => Math.floor(index / CHUNK);
  const chunks = [...new Set(rows.map(({ index }) => chunkOf(index)))];
  const queries = useQueries({
    queries: chunks.map((chunk) => ({
      ...documentQuery(document, {
        line: first + chunk * CHUNK,
        count: Math.min(CHUNK, count - chunk * CHUNK),
      }),
      select: toTokens,
    })),
  });
  const failed = queries.find((query) => query.error);
  const width = `${String(last).length}ch`;
  return (
    <>
      {failed?.error && <Failure error={failed.error} retry={failed.refetch} />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={scroller} className="card listing" style={{ maxHeight }} aria-label="Text" tabIndex={0}>
        <ol
          className="source unwrapped"
          aria-label="Source lines"
          style={{ height: list.getTotalSize(), paddingTop: rows[0]?.start }}
        >
          {rows.map(({ index }) => (
            <li key={index} aria-current={first + index === marked}>
              <Link
                to={documentUrl(document, first + index)}
                replace={marked !== undefined}
                className="line-number"
                style={{ width }}
                tabIndex={-1}
              >
                {first + index}
              </Link>
              <Tokens tokens={queries[chunks.indexOf(chunkOf(index))]?.data?.[index % CHUNK] ?? []} />
            </li>
          ))}
        </ol>
      </section>
    </>
  );
}
