import { IconCircleCheck } from "@tabler/icons-react";
import { api, unwrap } from "@/api/client";
import { usePaged } from "@/api/queries";
import { PageHead } from "@/ui/parts";
import { Empty, PagedList } from "@/ui/states";
import { GapCard } from "./GapCard";

export function GapsPage() {
  const query = usePaged(["gaps"], (window) =>
    unwrap(api.GET("/api/v1/gaps/", { params: { query: window } })),
  );
  const empty = (
    <Empty icon={IconCircleCheck} tone="good" title="No gaps">
      Nothing in the files imported so far was left unexplained.
    </Empty>
  );
  return (
    <div className="page">
      <PageHead
        title="Gaps"
        lead="Where lineage is incomplete, and what would close it. The gap that blocks most is first."
      />
      <PagedList query={query} empty={empty}>
        {(groups) => (
          <div className="card divided">
            {groups.map((group) => (
              <GapCard key={group.places[0]?.id} gap={group} places={group.places} />
            ))}
          </div>
        )}
      </PagedList>
    </div>
  );
}
