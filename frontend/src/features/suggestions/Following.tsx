import { Button } from "@mantine/core";
import { IconSitemap } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { api, unwrap } from "@/api/client";
import type { Asset, Followed, Following as Report } from "@/api/types";
import { useIsSteward } from "@/features/account/session";
import { lineageUrl } from "@/features/assets/links";
import { MOST_CHANGES, Sending } from "@/features/bulk/Sending";
import { useSelection } from "@/features/bulk/selection";
import { CertaintyTag } from "@/features/lineage/words";
import { GapsPassed, withHolder } from "@/features/reports/analysisParts";
import { Download } from "@/features/reports/Download";
import { counted, number } from "@/ui/format";
import { Section, Table, Tag, type Tone } from "@/ui/parts";
import { Loaded } from "@/ui/states";
import { Mention, Placed } from "./cells";

const PAGE = 100;
const STATES: Record<Followed["state"], [Tone, string, string?]> = {
  lacking: ["warn", "Not labelled"],
  drafted: ["accent", "Waits for review"],
  labelled: ["good", "Labelled"],
  inherited: ["good", "Covered", "It has a term with this label, or is in something that has the label."],
};

/** All the stored data that a label's values reach. */
export function Following({ label }: { label: Asset }) {
  const [limit, setLimit] = useState(PAGE);
  const params = { path: { id: label.id }, query: { limit } };
  const query = useQuery({
    queryKey: ["following", params],
    queryFn: () => unwrap(api.GET("/api/v1/assets/{id}/following/", { params })),
    placeholderData: keepPreviousData,
  });
  const actions = !!query.data?.total && (
    <>
      <Button
        component={Link}
        to={lineageUrl(label.id, "downstream")}
        variant="default"
        size="xs"
        leftSection={<IconSitemap size={14} />}
      >
        See the picture
      </Button>
      <Download url={`/api/v1/assets/${label.id}/following/`} />
    </>
  );
  return (
    <Section title="Where its values end up" count={query.data?.total} action={actions}>
      <Loaded query={query}>
        {(report) => (
          <>
            <GapsPassed gaps={report.gaps} />
            {report.total > 0 ? (
              <Reached report={report} />
            ) : (
              <p className="card padded muted">{whyNone(report)}</p>
            )}
            {report.rows.length < report.total && (
              <Button
                variant="default"
                size="xs"
                loading={query.isFetching}
                onClick={() => setLimit(limit * 3)}
              >
                Show more ({number(report.total - report.rows.length)} left)
              </Button>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function whyNone({ bearers, gaps }: Report) {
  if (bearers === 0) return "No data has this label yet, or a term with it.";
  return gaps.length > 0 ? "Where its values go is not known." : "Its values are not stored anywhere else.";
}

function Reached({ report: { label, rows, lacking, total } }: { report: Report }) {
  const open = rows.filter(({ state }) => state === "lacking");
  const { chosen, allBox, cell } = useSelection(open, ({ asset }) => asset.id);
  const [pending, setPending] = useState<number[]>();
  const mayLabel = useIsSteward() && lacking.length > 0;
  const wanted = chosen.length > 0 ? chosen.map(({ asset }) => asset.id) : lacking.slice(0, MOST_CHANGES);
  const close = () => setPending(undefined);
  return (
    <>
      <div className="row wrap">
        <p className="grow">
          Its values reach {counted(total, "stored asset")}, copied or calculated.{" "}
          {lacking.length > 0 ? (
            <strong>
              {number(lacking.length)} of them {lacking.length === 1 ? "lacks" : "lack"} the label.
            </strong>
          ) : (
            "None is left to label."
          )}
        </p>
        {mayLabel && (
          <Button size="xs" onClick={() => setPending(wanted)}>
            {chosen.length > 0
              ? `Label the ${number(wanted.length)} selected`
              : `Label these ${number(wanted.length)}`}
          </Button>
        )}
      </div>
      <Table lead={mayLabel && allBox} head={["Asset", "Label", "Reached from", "Steps"]}>
        {rows.map((row) => {
          const [tone, word, hint] = STATES[row.state];
          return (
            <tr key={row.asset.id}>
              {mayLabel &&
                (row.state === "lacking" ? cell(row, withHolder(row.asset)) : <td className="tick" />)}
              <td>
                <Placed asset={row.asset} />
              </td>
              <td>
                <Tag tone={tone} hint={hint}>
                  {word}
                </Tag>
              </td>
              <td>
                <Mention asset={row.reached_from} />
                <div className="muted small">{row.via ? `by ${row.via.name}` : "by a manual link"}</div>
              </td>
              <td className="muted nowrap">
                {row.distance} {row.certainty !== "exact" && <CertaintyTag certainty={row.certainty} />}
              </td>
            </tr>
          );
        })}
      </Table>
      {pending && (
        <Sending
          title={`Label ${counted(pending.length, "asset")}`}
          action="Label"
          changes={() => pending.map((subject) => ({ subject, field: "labels", after: [label.id] }))}
          onDone={close}
          onClose={close}
        >
          <p>Each is given the label {label.name}.</p>
        </Sending>
      )}
    </>
  );
}
