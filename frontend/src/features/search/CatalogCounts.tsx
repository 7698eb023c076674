import { Link } from "react-router";
import { useOverview, useTypeOf } from "@/api/queries";
import { AssetIcon } from "@/features/assets/icons";
import { number } from "@/ui/format";

const HEADLINE = ["job", "script", "procedure", "table", "view", "column", "file", "field", "database"];

export function CatalogCounts({ current }: { current?: string | null }) {
  const typeOf = useTypeOf();
  const counts = useOverview().data?.counts ?? [];
  const shown = HEADLINE.flatMap((name) => counts.filter(({ type, count }) => type === name && count > 0));
  return (
    <div className="counts">
      {shown.map(({ type, count }) => (
        <Link key={type} to={`/browse?type=${type}`} className="card count" aria-current={type === current}>
          <strong>{number(count)}</strong>
          <span className="row muted">
            <AssetIcon asset={{ type }} />
            {typeOf(type).plural}
          </span>
        </Link>
      ))}
    </div>
  );
}
