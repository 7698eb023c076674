import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import { byId, usePaged } from "@/api/queries";
import type { paths } from "@/api/schema";

type Filter<Path extends keyof paths> = paths[Path] extends { get: { parameters: { query?: infer Query } } }
  ? NonNullable<Query>
  : never;

/** The fields table, whether review is on, and counts. */
export function useGlossary() {
  return useQuery({ queryKey: ["glossary"], queryFn: () => unwrap(api.GET("/api/v1/glossary/")) });
}

export function useNotes(id: number) {
  return useQuery({
    queryKey: ["notes", id],
    queryFn: () => unwrap(api.GET("/api/v1/assets/{id}/notes/", byId(id))),
  });
}

export function useConcepts(filter: Filter<"/api/v1/concepts/">) {
  return usePaged(["concepts", filter], (window) =>
    unwrap(api.GET("/api/v1/concepts/", { params: { query: { ...filter, ...window } } })),
  );
}

export function useDrafts(filter: Filter<"/api/v1/drafts/">) {
  return usePaged(["drafts", filter], (window) =>
    unwrap(api.GET("/api/v1/drafts/", { params: { query: { ...filter, ...window } } })),
  );
}

export function useEdits(filter: Filter<"/api/v1/edits/">) {
  return usePaged(["edits", filter], (window) =>
    unwrap(api.GET("/api/v1/edits/", { params: { query: { ...filter, ...window } } })),
  );
}

/** The assets that name this one in a field. */
export function useTied(id: number, field: string) {
  return usePaged(["tied", id, field], (window) =>
    unwrap(api.GET("/api/v1/assets/{id}/tied/", { params: { path: { id }, query: { field, ...window } } })),
  );
}

export const draftUrl = (id: number) => `/glossary/review/${id}`;
