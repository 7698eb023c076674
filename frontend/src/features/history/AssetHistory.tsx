import { Button } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { api, unwrap } from "@/api/client";
import type { AssetRevision } from "@/api/types";
import { assetUrl } from "@/features/assets/links";
import { moment } from "@/ui/format";
import { Loaded } from "@/ui/states";
import { diffUrl } from "./addresses";
import { DiffView, SECTION_NAMES, SECTIONS, Tally, total } from "./DiffView";

export default function AssetHistory({ id }: { id: number }) {
  const query = useInfiniteQuery({
    queryKey: ["asset", id, "history"],
    queryFn: ({ pageParam: offset }) =>
      unwrap(api.GET("/api/v1/assets/{id}/history/", { params: { path: { id }, query: { offset } } })),
    initialPageParam: 0,
    getNextPageParam: (last) => last.next,
    select: ({ pages }) => pages.flatMap((page) => page.results),
  });
  return (
    <Loaded query={query}>
      {(entries) => (
        <>
          {entries.length === 0 && (
            <p className="muted">No {query.hasNextPage && "recent "}revision changed its lineage.</p>
          )}
          {entries.map((entry, place) => (
            <OneRevision key={entry.diff.before.time} id={id} {...entry} open={place === 0} />
          ))}
          {query.hasNextPage && (
            <Button
              variant="default"
              size="xs"
              loading={query.isFetching}
              onClick={() => query.fetchNextPage()}
            >
              Show earlier revisions
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}

function OneRevision({ id, revision, diff, open }: AssetRevision & { id: number; open: boolean }) {
  const span = { before: diff.before.revision, after: revision?.id ?? diff.after.time };
  const asset = String(id);
  return (
    <details className="revision" open={open}>
      <summary>
        <strong>{revision ? `Revision ${revision.id}` : "Since the last revision"}</strong>
        {revision && (
          <span className="muted">
            {[moment(revision.published), revision.author].filter(Boolean).join(" · ")}
          </span>
        )}
        {SECTION_NAMES.filter((name) => total(diff.counts[name]) > 0).map((name) => (
          <span key={name} className="small revision-tally">
            {SECTIONS[name]} <Tally tally={diff.counts[name]} />
          </span>
        ))}
      </summary>
      <div className="stack">
        <div className="row wrap revision-links">
          <Link to={diffUrl(span, { asset, view: "picture" })}>Its lineage, coloured by change</Link>
          <Link to={diffUrl(span)}>All that changed then</Link>
          {revision && <Link to={`${assetUrl(id)}?as_of=${revision.id}`}>This page as it was</Link>}
        </div>
        <DiffView diff={diff} wholeAt={(section) => diffUrl(span, { asset, section })} />
      </div>
    </details>
  );
}
