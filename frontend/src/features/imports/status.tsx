import "./imports.css";
import { Progress } from "@mantine/core";
import type { Import } from "@/api/types";
import { number } from "@/ui/format";
import { Tag, type Tone } from "@/ui/parts";

export type Outcome = keyof Import["counts"];

export const OUTCOMES: Record<Outcome, { label: string; tone: Tone }> = {
  added: { label: "Added", tone: "good" },
  changed: { label: "Changed", tone: "accent" },
  unchanged: { label: "Unchanged", tone: "plain" },
  skipped: { label: "Skipped", tone: "plain" },
  superseded: { label: "Superseded", tone: "plain" },
  retired: { label: "Retired", tone: "plain" },
  refused: { label: "Refused", tone: "bad" },
  not_understood: { label: "Not understood", tone: "warn" },
};
export const OUTCOME_NAMES = Object.keys(OUTCOMES) as Outcome[];

const STATUSES: Record<Import["status"], { label: string; tone: Tone }> = {
  queued: { label: "Queued", tone: "plain" },
  running: { label: "Running", tone: "accent" },
  done: { label: "Done", tone: "good" },
  failed: { label: "Failed", tone: "bad" },
  cancelled: { label: "Cancelled", tone: "plain" },
};

export const isBusy = (run: Import) => run.status === "queued" || run.status === "running";

const VERDICTS: Partial<Record<string, { label: string; tone: Tone }>> = {
  incomplete: { label: "Done, with refusals", tone: "warn" },
  breaks: { label: "Would break", tone: "bad" },
  unconfirmed: { label: "Needs confirmation", tone: "warn" },
};

export function StatusTag({ run }: { run: Import }) {
  const { label, tone } =
    run.verdict === "unconfirmed" && run.followed_by
      ? ({ label: "Confirmed", tone: "plain" } as const)
      : (VERDICTS[run.verdict ?? ""] ?? STATUSES[run.status]);
  return <Tag tone={tone}>{run.dry_run ? `${label} (preview)` : label}</Tag>;
}

export function filesOf({ file_names, file_count }: Import): string {
  const shown = file_names.slice(0, 2).map((path) => path.split("/").at(-1));
  const rest = file_count - shown.length;
  return shown.join(", ") + (rest > 0 ? ` and ${number(rest)} more` : "");
}

export function Meter({ label, share }: { label: string; share: number }) {
  return (
    <div className="card padded stack">
      <div className="row">
        <strong className="grow" role="status">
          {label}
        </strong>
        <span className="muted">{Math.round(share * 100)}%</span>
      </div>
      <Progress value={share * 100} animated aria-label="Progress" />
    </div>
  );
}
