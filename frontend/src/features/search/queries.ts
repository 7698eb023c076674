import { api, unwrap } from "@/api/client";
import type { components } from "@/api/schema";

type Schemas = components["schemas"];
export type Facet = Schemas["Facet"];
export type Hit = Schemas["Hit"];
export type Piece = Schemas["Piece"];
export type ResultRow = Schemas["ResultRow"];
export type Results = Schemas["Results"];
export type Filters = Partial<Record<Facet["name"], string[]>>;

export const FACETS: Record<Facet["name"], string> = {
  type: "Type",
  source: "Source",
  steward: "Steward",
  term: "Term",
  label: "Label",
};
export const TYPING_PAUSE = 120;

export const resultsUrl = (q: string) => `/search?${new URLSearchParams({ q })}`;

export const results = (q: string, limit: number, offset = 0, filters: Filters = {}) => ({
  queryKey: ["search-results", q, limit, offset, filters],
  queryFn: () => {
    const [steward, term, label] = [filters.steward, filters.term, filters.label].map((ids) =>
      ids?.map(Number),
    );
    const query = { q, limit, offset, ...filters, steward, term, label };
    return unwrap(api.GET("/api/v1/search/results/", { params: { query } }));
  },
});
