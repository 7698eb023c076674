import { Button } from "@mantine/core";
import { useState } from "react";
import type { Edge } from "@/api/types";
import { useIsSteward } from "@/features/account/session";
import { AssetLink } from "@/features/assets/links";
import { EvidenceLink, SourceLines, useDocument } from "@/features/documents/SourceLines";
import { MarkWrongDialog, WithdrawLinkButton } from "@/features/links";
import { Loaded } from "@/ui/states";
import type { Lookup, Step } from "./lookup";
import { BasisTag, CertaintyTag, Expression, KindTag } from "./words";

export function Proof({ step: { edge, edges }, names }: { step: Step; names: Lookup }) {
  const sources = [...new Set(edges.map((it) => it.source))];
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
      {edge.evidence ? <Excerpt {...edge.evidence} /> : <p className="prose">{edge.manual?.reason}</p>}
      {useIsSteward() && <Corrections edges={edges} names={names} />}
    </div>
  );
}

/** Only an edge from stored data to stored data can be marked as wrong. */
function Corrections({ edges, names }: { edges: Edge[]; names: Lookup }) {
  const [marking, setMarking] = useState<Edge>();
  const isStored = (id: number) => names.part(names.holder(names.asset(id))) === "store";
  const open = edges.filter(
    ({ kind, source, target }) =>
      ["direct", "indirect"].includes(kind) && isStored(source) && isStored(target),
  );
  if (open.length === 0) return null;
  return (
    <div className="row wrap">
      {open.map((edge) =>
        edge.manual ? (
          <WithdrawLinkButton key={edge.id} id={edge.manual.id} />
        ) : (
          <Button key={edge.id} variant="default" size="compact-xs" onClick={() => setMarking(edge)}>
            Mark {open.length > 1 && `${names.asset(edge.source).name} `}as wrong…
          </Button>
        ),
      )}
      {marking && <MarkWrongDialog edge={marking} opened onClose={() => setMarking(undefined)} />}
    </div>
  );
}

function Excerpt({ document, line }: { document: number; line: number }) {
  const lines = useDocument(document, { line, around: 4 });
  return <Loaded query={lines}>{(found) => <SourceLines {...found} marked={line} />}</Loaded>;
}
