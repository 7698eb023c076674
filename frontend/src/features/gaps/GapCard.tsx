import { IconAlertTriangle } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "react-router";
import type { Gap } from "@/api/types";
import { useIsAdmin } from "@/features/account/session";
import { AssetLink } from "@/features/assets/links";
import { EvidenceLink } from "@/features/documents/SourceLines";
import { counted } from "@/ui/format";
import { Tag } from "@/ui/parts";
import { blocked, type Cause, causeLabel, remedyOf } from "./causes";

const FIRST_PLACES = 3;

/** One gap, where a reader meets it. */
export function GapCard({ gap }: { gap: Gap }) {
  const admin = useIsAdmin();
  const { cause, subject } = gap;
  return (
    <div className="padded stack" style={{ gap: 5 }}>
      <div className="row wrap">
        <CauseTag cause={cause} />
        {gap.blocks > 0 && <span className="muted small">Leaves {blocked(gap)} uncertain</span>}
      </div>
      <p className="prose">{gap.message}</p>
      <p className="prose muted">
        {gap.fix}{" "}
        {admin && remedyOf(gap) && (
          <Link to={`/gaps?${new URLSearchParams({ cause, subject })}`}>Close this gap</Link>
        )}
      </p>
      <Places places={[gap]} />
    </div>
  );
}

export function CauseTag({ cause }: { cause: Cause }) {
  return (
    <Tag tone="warn" icon={IconAlertTriangle}>
      {causeLabel(cause)}
    </Tag>
  );
}

export function Places({ places: gaps }: { places: Gap[] }) {
  // One line can hold several gaps of one cause.
  const lines = gaps.map((gap) => [`${gap.via.id} ${gap.step?.id} ${gap.evidence.line}`, gap] as const);
  const places = [...new Map(lines).values()];
  const [all, setAll] = useState(false);
  const shown = all ? places : places.slice(0, FIRST_PLACES);
  return (
    <>
      {shown.map((place) => (
        <div key={place.id} className="row wrap" style={{ rowGap: 0 }} title={place.message}>
          <AssetLink asset={place.via} />
          {place.step && <AssetLink asset={place.step} />}
          <EvidenceLink evidence={place.evidence} />
        </div>
      ))}
      {shown.length < places.length && (
        <button type="button" className="bare toned tone-accent small" onClick={() => setAll(true)}>
          Show {counted(places.length - shown.length, "more place")}
        </button>
      )}
    </>
  );
}
