import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { Basis, Direction, Level, Lineage, Part } from "@/api/types";
import { useUrlState } from "@/ui/hooks";

/** How many assets a picture starts with. */
const PICTURE_LIMIT = 150;
/** A column opens stage by stage when that reaches no more assets than this. */
const READABLE_STAGES = 20;

type Query = { direction: Direction; level: Level; basis: Basis; indirect: boolean; limit?: number };

function useReport(id: number, query: Query, enabled: boolean) {
  return useQuery({
    queryKey: ["lineage", id, query],
    queryFn: ({ signal }) =>
      unwrap(api.GET("/api/v1/assets/{id}/lineage/", { params: { path: { id }, query }, signal })),
    enabled,
  });
}

/** Only jobs have stages. An answer that is empty or cut short may leave one out. */
const mayPassStages = ({ edges, assets, reached, total }: Lineage) =>
  edges.length === 0 || total > reached.length || assets.some((asset) => asset.type === "job");

/** The question that the address asks, and its answer. */
export function useQuestion(id: number, part: Part) {
  const [params, change] = useUrlState();
  const direction: Direction = params.get("direction") === "downstream" ? "downstream" : "upstream";
  const view = params.get("view") === "text" ? "text" : "picture";
  const indirect = params.get("indirect") === "true";
  const basis: Basis =
    (["design", "operational"] as const).find((it) => it === params.get("basis")) ?? "both";
  const limit = Math.max(0, Math.trunc(Number(params.get("limit")))) || PICTURE_LIMIT;
  const insideJob = part === "step" || part === "stream" || part === "value";
  const chosen = insideJob
    ? "stage"
    : (["data", "stage"] as const).find((level) => level === params.get("level"));

  const undecided = !chosen && part === "member";
  const probe = useReport(id, { direction, level: "stage", basis, indirect: false, limit: 1 }, undecided);
  const readable = undecided && probe.data !== undefined && probe.data.total <= READABLE_STAGES;
  const level = chosen ?? (readable ? "stage" : "data");
  const query = { direction, level, basis, indirect };
  const answer = useReport(id, view === "text" ? query : { ...query, limit }, !undecided || !probe.isPending);

  const hasLevels = answer.data ? mayPassStages(answer.data) : chosen !== undefined;
  const hasRuns = basis !== "both" || Boolean(answer.data?.edges.some((edge) => edge.basis !== "design"));

  const download = (format: "csv" | "xlsx") =>
    `/api/v1/assets/${id}/lineage/${format}/?${new URLSearchParams({ ...query, indirect: String(indirect) })}`;
  const ask = (changes: Record<string, string | null>) => change({ select: null, ...changes });
  return { ...query, view, limit, insideJob, hasLevels, hasRuns, answer, download, ask };
}
export type Question = ReturnType<typeof useQuestion>;
