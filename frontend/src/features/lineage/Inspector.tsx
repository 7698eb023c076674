import { Button, CloseButton } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useState } from "react";
import { Link } from "react-router";
import type { Asset, Edge, Lineage } from "@/api/types";
import { AssetLink, lineageUrl } from "@/features/assets/links";
import { placeOf } from "@/features/assets/names";
import { EvidenceLink, SourceLines, useDocument } from "@/features/documents/SourceLines";
import { GapCard } from "@/features/gaps/GapCard";
import { counted } from "@/ui/format";
import { Loaded } from "@/ui/states";
import type { Frame, Graph } from "./graph";
import { type Lookup, type Step, stepsOf } from "./lookup";
import { BasisTag, CertaintyTag, Expression, KindTag } from "./words";

const FIRST_STEPS = 5;

type Found = { asset?: Asset; edges: Edge[]; frame?: Frame | null };

function find({ boxes, wires }: Graph, id: string | null): Found | undefined {
  for (const box of boxes) {
    if (box.id === id) return { asset: box.subject, edges: box.edges, frame: box.frame };
    const row = box.rows.find((row) => row.id === id);
    if (row) return { ...row, frame: box.frame };
  }
  return wires.find((wire) => wire.id === id);
}

type Props = { graph: Graph; selected: string | null; report: Lineage; names: Lookup; onClose: () => void };

export function Inspector({ graph, selected, report, names, onClose }: Props) {
  const [whole, setWhole] = useState<string | null>(null);
  useHotkeys([["Escape", onClose]]);
  const found = find(graph, selected);
  if (!found) return null;
  const { asset, frame } = found;
  // Where nothing is known to feed a column, the proof that it is read is the next best thing.
  const edges =
    found.edges.length > 0
      ? found.edges
      : report.edges.filter(
          (edge) => edge.source === asset?.id && (!frame || edge.instance === frame.instance),
        );
  const steps = stepsOf(edges, report);
  const shown = whole === selected ? steps : steps.slice(0, FIRST_STEPS);
  return (
    <aside className="inspector divided" aria-label="Details">
      <div className="padded stack">
        <div className="row">
          <h2 className="grow">{asset ? <AssetLink asset={asset} /> : "This step"}</h2>
          <CloseButton aria-label="Close details" onClick={onClose} />
        </div>
        {asset && (
          <>
            <p className="muted small prose">
              {[placeOf(asset), asset.data_type].filter(Boolean).join(" · ")}
            </p>
            {asset.description && <p className="prose">{asset.description}</p>}
            <div className="row">
              <Button component={Link} to={lineageUrl(asset.id, "upstream")} variant="default" size="xs">
                Trace its sources
              </Button>
              <Button component={Link} to={lineageUrl(asset.id, "downstream")} variant="default" size="xs">
                Trace its uses
              </Button>
            </div>
          </>
        )}
      </div>
      {report.gaps
        .filter((gap) => asset && gap.assets.includes(asset.id))
        .map((gap) => (
          <GapCard key={gap.id} gap={gap} />
        ))}
      {shown.map((step) => (
        <Proof key={step.edge.id} step={step} names={names} />
      ))}
      {shown.length < steps.length && (
        <div className="padded stack">
          <Button variant="default" size="xs" onClick={() => setWhole(selected)}>
            Show {counted(steps.length - shown.length, "more step")}
          </Button>
        </div>
      )}
    </aside>
  );
}

function Proof({ step: { edge, sources }, names }: { step: Step; names: Lookup }) {
  const link = (id: number) => (
    <AssetLink key={id} asset={names.asset(id)} label={names.label(names.asset(id))} />
  );
  return (
    <div className="padded stack">
      <dl className="proof">
        {edge.kind !== "origin" && (
          <>
            <dt>From</dt>
            <dd>{sources.map(link)}</dd>
          </>
        )}
        <dt>To</dt>
        <dd>{link(edge.target)}</dd>
        <dt>In</dt>
        <dd>
          {edge.via ? link(edge.via) : `A link by ${edge.manual?.author}`}
          {edge.step !== null && link(edge.step)}
        </dd>
        {edge.instance && (
          <>
            <dt>As</dt>
            <dd className="prose">{edge.instance}</dd>
          </>
        )}
      </dl>
      <Expression edge={edge} names={names} />
      <div className="row wrap">
        <KindTag edge={edge} />
        <CertaintyTag certainty={edge.certainty} />
        <BasisTag basis={edge.basis} />
        {edge.evidence && <EvidenceLink evidence={edge.evidence} />}
      </div>
      {edge.evidence ? <Excerpt {...edge.evidence} /> : edge.manual?.reason}
    </div>
  );
}

function Excerpt({ document, line }: { document: number; line: number }) {
  const lines = useDocument(document, { line, around: 4 });
  return <Loaded query={lines}>{(found) => <SourceLines {...found} marked={line} />}</Loaded>;
}
