import { useVirtualizer } from "@tanstack/react-virtual";
import { useMemo, useRef } from "react";
import type { Lineage } from "@/api/types";
import { AssetLink } from "@/features/assets/links";
import { shortName } from "@/features/assets/names";
import { EvidenceLink } from "@/features/documents/SourceLines";
import { Tag } from "@/ui/parts";
import { type Lookup, stepsOf } from "./lookup";
import { BasisTag, CertaintyTag, ENDS, Expression, KindTag } from "./words";

/** The whole report as numbered steps. Only those on screen are in the page. */
export function StepList({ report, names }: { report: Lineage; names: Lookup }) {
  const steps = useMemo(() => stepsOf(report.edges, report), [report]);
  const finals = useMemo(
    () => new Set(report.reached.filter((it) => it.final).map((it) => it.asset)),
    [report],
  );
  const gaps = useMemo(() => new Set(report.gaps.flatMap((gap) => gap.assets)), [report]);
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: steps.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 64,
    overscan: 12,
  });
  const upstream = report.direction === "upstream";

  function named(id: number, far: boolean, instance: string) {
    const asset = names.asset(id);
    const holder = names.holder(asset);
    const stored = names.part(holder) === "store";
    const place = stored
      ? [...holder.ancestors.map(({ name }) => name), shortName(holder)]
      : [holder.ancestors.at(-1)?.name, holder.name];
    return (
      <div key={id}>
        <AssetLink asset={asset} label={shortName(asset)} />
        <div className="row wrap step-place muted small">
          {place.slice(0, holder === asset ? -1 : undefined).join(" › ")}
          {!stored && names.part(holder) !== "process" && instance && ` (${instance})`}
          {(gaps.has(id) || gaps.has(holder.id)) && <Tag tone="warn">Gap</Tag>}
          {far && finals.has(id) && <Tag tone="accent">{ENDS[report.direction]}</Tag>}
        </div>
      </div>
    );
  }

  return (
    <section ref={scroller} className="steps" aria-label="Lineage as text">
      <div className="step step-head" aria-hidden>
        <span>#</span>
        <span>{upstream ? "This" : "From"}</span>
        <span>{upstream ? "Comes from" : "Goes to"}</span>
        <span>Through</span>
        <span>Expression</span>
        <span>Certainty and proof</span>
      </div>
      <ol style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, key, start }) => {
          const step = steps[index];
          if (!step) return null;
          const { edge, sources } = step;
          const from = (
            <div key="from">
              {edge.kind === "origin" ? (
                <span className="muted">No column</span>
              ) : (
                sources.map((id) => named(id, upstream, edge.instance))
              )}
            </div>
          );
          const to = <div key="to">{named(edge.target, !upstream, edge.instance)}</div>;
          return (
            <li
              key={key}
              ref={list.measureElement}
              data-index={index}
              className="step"
              aria-posinset={index + 1}
              aria-setsize={steps.length}
              style={{ transform: `translateY(${start}px)` }}
            >
              <span className="muted">{index + 1}</span>
              {upstream ? [to, from] : [from, to]}
              <div>
                {edge.via && <AssetLink asset={names.asset(edge.via)} />}
                {edge.step !== null && <AssetLink asset={names.asset(edge.step)} />}
                {edge.instance && <span className="toned tone-process small prose">as {edge.instance}</span>}
              </div>
              <div>
                <KindTag edge={edge} />
                <Expression edge={edge} names={names} />
              </div>
              <div>
                <CertaintyTag certainty={edge.certainty} />
                <BasisTag basis={edge.basis} />
                {edge.evidence && <EvidenceLink evidence={edge.evidence} />}
              </div>
            </li>
          );
        })}
      </ol>
    </section>
  );
}
