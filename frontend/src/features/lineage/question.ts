import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { useTypeOf } from "@/api/queries";
import type { Asset, Basis, Direction, Level } from "@/api/types";
import { useUrlState } from "@/ui/hooks";

export const LEVELS = { overview: "Overview", business: "Business", data: "Data", stage: "Detail" };
export type ShownLevel = keyof typeof LEVELS;

/** The API's question. */
export type Query = {
  direction: Direction;
  level: Level;
  basis: Basis;
  indirect: boolean;
  control: boolean;
  to?: number;
  through?: number;
  as_of?: string;
};

export const idsOf = (values: string[]) => values.filter((it) => /^[1-9]\d{0,14}$/.test(it)).map(Number);

/** The question that the address asks. */
export function useQuestion(asset: Asset) {
  const [params, change] = useUrlState();
  const { part } = useTypeOf()(asset.type);
  const oneOf = <T extends string>(key: string, ...values: T[]) =>
    values.find((it) => it === params.get(key));
  const insideJob = part === "step" || part === "stream" || part === "value";
  const level: ShownLevel = insideJob ? "stage" : (oneOf("level", "overview", "business", "stage") ?? "data");
  const query: Query = {
    direction: oneOf("direction", "downstream") ?? "upstream",
    level: level === "stage" ? "stage" : "data",
    basis: oneOf("basis", "design", "operational") ?? "both",
    indirect: params.get("indirect") === "true",
    control: params.get("control") === "true",
  };
  for (const end of ["to", "through"] as const) {
    const [id] = idsOf(params.getAll(end));
    if (id) query[end] = id;
  }
  const asOf = params.get("as_of");
  if (asOf) query.as_of = asOf;
  const filters = { type: params.getAll("type"), source: params.getAll("source") };
  /** `null` removes a key, and a list repeats it. */
  const ask = (changes: Record<string, string | string[] | null>) =>
    change({ select: null, at: null, ...changes });
  return { asset, part, query, filters, level, insideJob, params, ask };
}
export type Question = ReturnType<typeof useQuestion>;

/** The verdict and counts of the whole report, with its first few final assets. */
export function useSummary({ asset: { id }, query }: Question, limit = 3) {
  return useQuery({
    queryKey: ["lineage", id, "summary", query],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/api/v1/assets/{id}/lineage/", {
          params: { path: { id }, query: { ...query, final: true, limit } },
          signal,
        }),
      ),
  });
}

/** The address of the same question, asked of another asset. */
export function askedOf(id: number, { params, query }: Question) {
  const kept = [...params].filter(([key]) =>
    ["level", "basis", "indirect", "control", "as_of"].includes(key),
  );
  return `/assets/${id}/lineage?${new URLSearchParams([["direction", query.direction], ...kept])}`;
}

export const narrowTo = (id: number, { ask }: Question) => ask({ through: String(id), expand: null });
