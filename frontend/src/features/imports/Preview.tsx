import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { byId } from "@/api/queries";
import type { Import, ImportPreview } from "@/api/types";
import { AssetLink } from "@/features/assets/links";
import { DiffView } from "@/features/history/DiffView";
import { GapsPassed, Some, withHolder } from "@/features/reports/analysisParts";
import { AffectedGroups } from "@/features/reports/ImpactReport";
import { humanise } from "@/ui/format";
import { Section, Table } from "@/ui/parts";
import { Loaded } from "@/ui/states";
import { RuleResults } from "./RuleResults";

export default function Preview({ run }: { run: Import }) {
  const query = useQuery({
    queryKey: ["import-preview", run.id],
    queryFn: () => unwrap(api.GET("/api/v1/imports/{id}/preview/", byId(run.id))),
  });
  return (
    <Loaded query={query}>
      {({ breaks, stewards, diff, impact, revision, rule_sets }) => (
        <>
          {breaks.length > 0 && <Breaks breaks={breaks} />}
          {rule_sets.map((it) => (
            <RuleResults key={it.asset.id} title={`Rules of ${it.asset.name}`} result={it} unpublished />
          ))}
          {stewards.length > 0 && (
            <Section title="Stewards to tell" count={stewards.length}>
              <div className="card padded row wrap" style={{ gap: 20 }}>
                {stewards.map((steward) => (
                  <AssetLink key={steward.id} asset={steward} />
                ))}
              </div>
            </Section>
          )}
          {revision > 0 && <p className="muted">Compared with revision {revision}:</p>}
          <DiffView diff={diff} unpublished />
          {impact && (
            <Section title="Downstream of the changes">
              <p className="prose">{impact.summary}</p>
              <GapsPassed gaps={impact.gaps} />
              <AffectedGroups impact={impact} />
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}

function Breaks({ breaks }: Pick<ImportPreview, "breaks">) {
  return (
    <Section title="What breaks" count={breaks.length}>
      <Table head={["Column", "What happens", "Still read by"]}>
        {breaks.map(({ column, message, readers }) => (
          <tr key={column.id}>
            <td>
              <AssetLink asset={column} label={withHolder(column)} />
            </td>
            <td>{humanise(message.slice(0, 1)) + message.slice(1)}</td>
            <td>
              <div className="flow">
                <Some of={readers} first={5}>
                  {(reader) => <AssetLink key={reader.id} asset={reader} />}
                </Some>
              </div>
            </td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
