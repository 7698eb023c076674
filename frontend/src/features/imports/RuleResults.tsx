import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { byId } from "@/api/queries";
import type { Asset, RuleSetResult } from "@/api/types";
import { AssetIcon } from "@/features/assets/icons";
import { AssetLink } from "@/features/assets/links";
import { Some } from "@/features/reports/analysisParts";
import { counted, number } from "@/ui/format";
import { Notice, Section, Tag } from "@/ui/parts";
import { Loaded } from "@/ui/states";
import "./rules.css";

type Rule = RuleSetResult["rules"][number];
/** Assets that are not published yet have no page to link to. */
type Shown = { result: RuleSetResult; unpublished?: boolean };

export default function RuleSetResults({ id }: { id: number }) {
  const query = useQuery({
    queryKey: ["rule-results", id],
    queryFn: () => unwrap(api.GET("/api/v1/assets/{id}/rules/", byId(id))),
  });
  return <Loaded query={query}>{(result) => <RuleResults title="Rules" result={result} />}</Loaded>;
}

export function RuleResults({ title, ...shown }: Shown & { title: string }) {
  const { problem, rules } = shown.result;
  return (
    <Section title={title} count={rules.length}>
      {problem && <Notice tone="warn">{problem}</Notice>}
      {rules.map((rule) => (
        <RuleCard key={rule.asset.id} rule={rule} {...shown} />
      ))}
    </Section>
  );
}

function flowOf({ direction }: Rule, { source, target }: RuleSetResult) {
  if (source === target) return `Within ${source}`;
  if (direction === "Auto") return `Between ${source} and ${target}`;
  return direction === "SourceToTarget" ? `From ${source} to ${target}` : `From ${target} to ${source}`;
}

function RuleCard({ rule, result, unpublished }: Shown & { rule: Rule }) {
  return (
    <article className="card padded stack" aria-label={rule.asset.name}>
      <div className="row wrap">
        <h3>{rule.asset.name}</h3>
        <Tag tone={rule.links + rule.already_one > 0 ? "good" : "warn"}>{counted(rule.links, "link")}</Tag>
        {rule.already_one > 0 && (
          <Tag hint="Both sources name the same asset, so it needs no link.">
            {number(rule.already_one)} already one asset
          </Tag>
        )}
        <span className="muted small">{flowOf(rule, result)}</span>
      </div>
      <pre className="code rule-condition">{rule.condition}</pre>
      {rule.problems.map((problem) => (
        <Notice key={problem} tone="warn">
          {problem}
        </Notice>
      ))}
      <div className="rule-sides">
        <Side title={`Source: ${result.source}`} side={rule.source} unpublished={unpublished} />
        <Side title={`Target: ${result.target}`} side={rule.target} unpublished={unpublished} />
      </div>
    </article>
  );
}

function tallyOf({ count, unmatched_count: unmatched }: Rule["source"]) {
  if (count === 0) return "No asset passes the filter.";
  if (unmatched === 0) return count === 1 ? "Its one asset matched." : `All ${number(count)} assets matched.`;
  return `${number(unmatched)} of ${counted(count, "asset")} matched nothing:`;
}

function Side({ title, side, unpublished }: { title: string; side: Rule["source"]; unpublished?: boolean }) {
  const unlisted = side.unmatched_count - side.unmatched.length;
  return (
    <div className="rule-side">
      <strong>{title}</strong>
      <span className="muted">{tallyOf(side)}</span>
      <Some of={side.unmatched} first={5}>
        {(asset) => <Unmatched key={asset.id} asset={asset} unpublished={unpublished} />}
      </Some>
      {unlisted > 0 && (
        <span className="muted small">Only the first {side.unmatched.length} are listed.</span>
      )}
    </div>
  );
}

function Unmatched({ asset, unpublished }: { asset: Asset; unpublished?: boolean }) {
  const label = asset.path.slice(-3).join(".");
  if (!unpublished) return <AssetLink asset={asset} label={label} />;
  return (
    <span className="row">
      <AssetIcon asset={asset} />
      {label}
    </span>
  );
}
