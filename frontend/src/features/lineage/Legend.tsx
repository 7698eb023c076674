import { IconAlertTriangle } from "@tabler/icons-react";
import { VIRTUAL } from "@/features/assets/links";
import { humanise } from "@/ui/format";
import type { Graph } from "./graph";
import { CERTAINTY, KIND, OPERATIONAL } from "./words";

/** Explains only the signs that this picture uses. */
export function Legend({ graph: { boxes, wires } }: { graph: Graph }) {
  const kinds = [...new Set(wires.map((wire) => wire.kind))];
  const doubts = [...new Set(wires.map((wire) => wire.certainty))].filter(
    (certainty) => certainty !== "exact",
  );
  return (
    <ul className="row wrap legend" aria-label="Legend">
      {kinds.map((kind) => (
        <li key={kind} title={KIND[kind].hint}>
          <svg width={24} height={4} aria-hidden="true">
            <path
              d="M0 2H24"
              stroke="var(--wire)"
              strokeWidth={KIND[kind].width ?? 1.6}
              strokeDasharray={KIND[kind].dashes}
            />
          </svg>
          {KIND[kind].label}
        </li>
      ))}
      {doubts.map((certainty) => (
        <li key={certainty} title={CERTAINTY[certainty].hint}>
          <span className={`legend-mark tone-${CERTAINTY[certainty].tone}`}>{CERTAINTY[certainty].mark}</span>
          {humanise(certainty)}
        </li>
      ))}
      {wires.some((wire) => wire.operational) && (
        <li title={OPERATIONAL.hint}>
          <span className={`legend-mark tone-${OPERATIONAL.tone}`}>{OPERATIONAL.mark}</span>
          {OPERATIONAL.label}
        </li>
      )}
      {boxes.some((box) => box.asset.virtual) && (
        <li title={VIRTUAL}>
          <span className="legend-virtual" />
          Virtual: known only from its use
        </li>
      )}
      {boxes.some((box) => box.gap || box.rows.some((row) => row.gap)) && (
        <li>
          <IconAlertTriangle size={14} className="toned tone-warn" aria-hidden />
          Gap
        </li>
      )}
    </ul>
  );
}
