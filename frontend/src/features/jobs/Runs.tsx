import { IconChevronDown, IconChevronRight } from "@tabler/icons-react";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import { usePaged } from "@/api/queries";
import type { Run } from "@/api/types";
import { EvidenceLink } from "@/features/documents/SourceLines";
import { counted, duration, humanise, number } from "@/ui/format";
import { Facts, Section, Table, Tag, type Tone } from "@/ui/parts";
import { Loaded, ShowMore } from "@/ui/states";

const FIRST_RUNS = 8;

const STATUSES: Record<Run["status"], { label: string; tone: Tone }> = {
  ok: { label: "Finished", tone: "good" },
  warnings: { label: "With warnings", tone: "warn" },
  failed: { label: "Failed", tone: "bad" },
  running: { label: "Running", tone: "accent" },
  stopped: { label: "Stopped", tone: "bad" },
  other: { label: "Not known", tone: "plain" },
};

export function Runs({ job }: { job: number }) {
  const [all, setAll] = useState(false);
  const query = usePaged(["runs", job], (window) =>
    unwrap(api.GET("/api/v1/assets/{id}/runs/", { params: { path: { id: job }, query: window } })),
  );
  return (
    <Loaded query={query}>
      {({ rows, count }) =>
        count > 0 && (
          <Section title="Runs" count={count}>
            <Table head={["Started", "Status", "Took", "Rows read", "Rows written", "Warnings"]}>
              {(all ? rows : rows.slice(0, FIRST_RUNS)).map((run) => (
                <RunRow key={run.id} run={run} />
              ))}
            </Table>
            {all && <ShowMore query={query} />}
            {!all && count > FIRST_RUNS && (
              <button type="button" className="bare toned tone-accent small" onClick={() => setAll(true)}>
                Show {counted(count - FIRST_RUNS, "earlier run")}
              </button>
            )}
          </Section>
        )
      }
    </Loaded>
  );
}

/** Empty, not zero, when the run's files do not say. */
function total({ rows }: Run, direction: string): string {
  const counts = rows.filter((row) => row.direction === direction);
  return counts.length > 0 ? number(counts.reduce((sum, { count }) => sum + count, 0)) : "";
}

function RunRow({ run }: { run: Run }) {
  const [open, setOpen] = useState(false);
  const { label, tone } = STATUSES[run.status];
  const Chevron = open ? IconChevronDown : IconChevronRight;
  return (
    <>
      <tr className="centred">
        <td>
          <button
            type="button"
            className="bare row nowrap"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            <Chevron size={13} aria-hidden />
            {run.started ?? "Time not recorded"}
            {run.invocation && <Tag tone="process">{run.invocation}</Tag>}
          </button>
        </td>
        <td>
          <Tag tone={tone} hint={run.status_text}>
            {(run.status === "other" && run.status_text) || label}
          </Tag>
        </td>
        <td className="muted nowrap">{run.seconds !== null && duration(run.seconds)}</td>
        <td>{total(run, "read")}</td>
        <td>{total(run, "write")}</td>
        <td>{run.warning_count > 0 && number(run.warning_count)}</td>
      </tr>
      {open && (
        <tr className="opened">
          <td colSpan={6}>
            <RunDetail run={run} />
          </td>
        </tr>
      )}
    </>
  );
}

function RunDetail({ run }: { run: Run }) {
  const unlisted = run.warning_count - run.warnings.length;
  return (
    <div className="stack">
      <Facts facts={run.parameters} />
      {run.rows.length > 0 && (
        <Table head={["Stage", "Link", "Table or file", "Rows"]}>
          {run.rows.map((row) => (
            <tr key={JSON.stringify(row)}>
              <td>{row.stage}</td>
              <td>{row.link}</td>
              <td className="muted prose">{row.store}</td>
              <td className="nowrap">
                {number(row.count)}{" "}
                <span className="muted">{row.direction === "write" ? "written" : row.direction}</span>
              </td>
            </tr>
          ))}
        </Table>
      )}
      {run.warnings.length > 0 && (
        <Table head={["Time", "Type", "Message"]}>
          {run.warnings.map(({ time, type, text }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a log repeats itself, and its lines never move
            <tr key={index}>
              <td className="muted nowrap">{time}</td>
              <td>
                <Tag tone={type === "fatal" ? "bad" : "warn"}>{humanise(type)}</Tag>
              </td>
              <td className="prose">{text}</td>
            </tr>
          ))}
        </Table>
      )}
      <div className="row wrap muted small">
        {unlisted > 0 && <span>And {counted(unlisted, "more warning")}.</span>}
        {run.finished && <span>Ended {run.finished}, by the engine's clock.</span>}
        {run.evidence.map((evidence) => (
          <EvidenceLink key={evidence.document} evidence={evidence} />
        ))}
      </div>
    </div>
  );
}
