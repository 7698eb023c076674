import { IconAlertTriangle } from "@tabler/icons-react";
import { useState } from "react";
import type { Gap } from "@/api/types";
import { AssetLink } from "@/features/assets/links";
import { EvidenceLink } from "@/features/documents/SourceLines";
import { counted, humanise } from "@/ui/format";
import { Tag } from "@/ui/parts";

const FIRST_PLACES = 3;

type Props = { gap: Pick<Gap, "cause" | "message" | "fix" | "blocks">; places: Gap[] };

export function GapCard({ gap, places }: Props) {
  const [all, setAll] = useState(false);
  const shown = all ? places : places.slice(0, FIRST_PLACES);
  return (
    <div className="padded stack" style={{ gap: 5 }}>
      <div className="row wrap">
        <Tag tone="warn" icon={IconAlertTriangle}>
          {humanise(gap.cause).replace("sql", "SQL")}
        </Tag>
        {gap.blocks > 0 && (
          <span className="muted small">Leaves {counted(gap.blocks, "column")} uncertain</span>
        )}
      </div>
      <p className="prose">{gap.message}</p>
      <p className="prose muted">{gap.fix}</p>
      {shown.map((place) => (
        <div key={place.id} className="row wrap">
          <AssetLink asset={place.via} />
          <EvidenceLink evidence={place.evidence} />
        </div>
      ))}
      {shown.length < places.length && (
        <button type="button" className="bare toned tone-accent small" onClick={() => setAll(true)}>
          Show {counted(places.length - shown.length, "more place")}
        </button>
      )}
    </div>
  );
}
