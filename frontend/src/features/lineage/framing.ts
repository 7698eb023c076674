import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { idsOf, type Question } from "./question";

const FIRST_ROWS = 12;
const MORE_ROWS = 40;
const MOST_ROWS = 500;

/** How much of the answer the address asks to see, and the ways to change that. */
export function framingOf({ params, ask, level }: Question) {
  const sent = {
    everything: params.get("everything") === "true",
    expand: params.getAll("expand").filter((step) => /^\d{1,15}(\.\d{1,15})?$/.test(step)),
    open: level === "data" ? idsOf(params.getAll("open")) : [],
    closed: level === "stage" ? idsOf(params.getAll("closed")) : [],
  };
  const rows = Math.min(MOST_ROWS, idsOf(params.getAll("columns"))[0] ?? FIRST_ROWS);
  const selected = params.get("select");
  return {
    sent,
    rows,
    selected,
    expand: (step: string) => ask({ expand: [...sent.expand, step], select: selected }),
    showMoreRows: () => ask({ columns: String(rows + MORE_ROWS), select: selected }),
    setOpen(job: number, open: boolean) {
      const key = level === "stage" ? "closed" : "open";
      const others = sent[key].filter((id) => id !== job);
      ask({ [key]: (open === (key === "open") ? [...others, job] : others).map(String) });
    },
  };
}

/** Keeps the last picture until the next arrives, so each comes with the request that it answers. */
export function usePicture(question: Question, enabled = true) {
  const { id } = question.asset;
  const { sent } = framingOf(question);
  return useQuery({
    queryKey: ["lineage", id, "picture", question.query, sent],
    queryFn: async ({ signal }) => {
      const params = { path: { id }, query: { ...question.query, ...sent } };
      const picture = await unwrap(api.GET("/api/v1/assets/{id}/lineage/picture/", { params, signal }));
      return { picture, query: question.query, sent };
    },
    placeholderData: keepPreviousData,
    structuralSharing: false,
    refetchOnWindowFocus: false,
    enabled,
  });
}

export const groupingOf = ({ params }: Question) => (params.get("by") === "system" ? "system" : "schema");

export function useGroups(question: Question) {
  const { id } = question.asset;
  const query = { ...question.query, by: groupingOf(question) } as const;
  return useQuery({
    queryKey: ["lineage", id, "overview", query],
    queryFn: ({ signal }) =>
      unwrap(api.GET("/api/v1/assets/{id}/lineage/overview/", { params: { path: { id }, query }, signal })),
  });
}
