import "./lineage.css";
import { Button, Menu, SegmentedControl, Switch } from "@mantine/core";
import {
  type Icon,
  IconAlertTriangle,
  IconDownload,
  IconFilter,
  IconFlag,
  IconInfoCircle,
} from "@tabler/icons-react";
import { lazy, Suspense, useMemo } from "react";
import { Link } from "react-router";
import { useTypeOf } from "@/api/queries";
import type { Asset, Lineage } from "@/api/types";
import { AddressedAsset } from "@/features/assets/AddressedAsset";
import { AssetTile } from "@/features/assets/icons";
import { assetUrl, Breadcrumbs, QUESTIONS } from "@/features/assets/links";
import { useTitle } from "@/ui/hooks";
import type { Tone } from "@/ui/parts";
import { Empty, Loaded, Loading } from "@/ui/states";
import { lookup } from "./lookup";
import { type Question, useQuestion } from "./oldQuestion";
import { StepList } from "./StepList";
import { GapList, Verdict } from "./Verdict";

const Picture = lazy(() => import("./Picture"));

/** Why an answer has no steps. */
const REASONS: Record<Lineage["verdict"], { icon: Icon; tone: Tone; title: string }> = {
  found: { icon: IconInfoCircle, tone: "plain", title: "No steps at this level" },
  gap: { icon: IconAlertTriangle, tone: "warn", title: "Cannot tell: a gap is in the way" },
  known_origin: { icon: IconFlag, tone: "accent", title: "It is made from no column" },
  only_indirect: { icon: IconFilter, tone: "process", title: "It has only indirect lineage" },
  other_basis: {
    icon: IconInfoCircle,
    tone: "process",
    title: "Its lineage is hidden by the design and runs switch",
  },
  no_path: { icon: IconInfoCircle, tone: "plain", title: "No known path joins the two" },
  marked_wrong: { icon: IconInfoCircle, tone: "plain", title: "Its only edges were marked as wrong" },
  own_loader: { icon: IconInfoCircle, tone: "process", title: "Only its own loader reads it" },
  unassigned: { icon: IconInfoCircle, tone: "plain", title: "No data is tied to it yet" },
  excluded: { icon: IconInfoCircle, tone: "plain", title: "It was taken out of lineage" },
  only_read: { icon: IconInfoCircle, tone: "process", title: "It is read, but stored nowhere else" },
  original_source: {
    icon: IconFlag,
    tone: "accent",
    title: "An original source, as far as the catalog knows",
  },
  final_target: { icon: IconFlag, tone: "accent", title: "A final target, as far as the catalog knows" },
  carries_no_data: { icon: IconInfoCircle, tone: "plain", title: "It carries no data" },
};

const options = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

export default function LineagePage() {
  return <AddressedAsset page={Trace} />;
}

function Trace({ asset }: { asset: Asset }) {
  const question = useQuestion(asset.id, useTypeOf()(asset.type).part);
  const { direction, view, indirect, answer, ask } = question;
  useTitle(`${asset.name} · ${QUESTIONS[direction]}`);
  return (
    <div className="lineage">
      <div className="lineage-head">
        <div className="page-head">
          <AssetTile asset={asset} size={40} />
          <div className="grow">
            <Breadcrumbs asset={asset} />
            <h1>
              <Link to={assetUrl(asset.id)}>{asset.name}</Link>
            </h1>
          </div>
          <SegmentedControl
            aria-label="Question"
            color="water"
            data={options(QUESTIONS)}
            value={direction}
            onChange={(value) => ask({ direction: value })}
          />
        </div>
        <div className="row wrap toolbar">
          <SegmentedControl
            size="xs"
            aria-label="View"
            data={options({ picture: "Picture", text: "Text" })}
            value={view}
            onChange={(value) => ask({ view: value })}
          />
          {question.hasLevels && (
            <SegmentedControl
              size="xs"
              aria-label="Level"
              data={options({ data: "Overview", stage: "Every stage" })}
              value={answer.data?.level ?? question.level}
              disabled={question.insideJob}
              onChange={(level) => ask({ level })}
            />
          )}
          {question.hasRuns && (
            <SegmentedControl
              size="xs"
              aria-label="Basis"
              data={options({ design: "Design", operational: "Runs", both: "Both" })}
              value={question.basis}
              onChange={(basis) => ask({ basis })}
            />
          )}
          <Switch
            size="xs"
            className="grow"
            label="Indirect flow (filters, joins)"
            checked={indirect}
            onChange={() => ask({ indirect: indirect ? null : "true" })}
          />
          <Menu position="bottom-end" shadow="md">
            <Menu.Target>
              <Button variant="default" size="xs" leftSection={<IconDownload size={14} />}>
                Download
              </Button>
            </Menu.Target>
            <Menu.Dropdown>
              <Menu.Item component="a" href={question.download("xlsx")} download>
                Excel workbook
              </Menu.Item>
              <Menu.Item component="a" href={question.download("csv")} download>
                CSV file
              </Menu.Item>
            </Menu.Dropdown>
          </Menu>
        </div>
      </div>
      <Loaded query={answer}>{(report) => <Answer report={report} question={question} />}</Loaded>
    </div>
  );
}

function Answer({ report, question }: { report: Lineage; question: Question }) {
  const typeOf = useTypeOf();
  const names = useMemo(() => lookup(report, typeOf), [report, typeOf]);
  const View = question.view === "text" ? StepList : Picture;
  return (
    <>
      <Verdict report={report} names={names} question={question} />
      {report.edges.length > 0 ? (
        <Suspense fallback={<Loading />}>
          <View report={report} names={names} />
        </Suspense>
      ) : (
        <div>
          <div className="page narrow">
            <Empty {...REASONS[report.verdict]}>{report.summary}</Empty>
            {report.gaps.length > 0 && <GapList report={report} />}
          </div>
        </div>
      )}
    </>
  );
}
