import { useInfiniteQuery, useQuery, useSuspenseQuery } from "@tanstack/react-query";
import { api, unwrap } from "./client";
import type { AssetType } from "./types";

const PAGE_SIZE = 200;

export const byId = (id: number) => ({ params: { path: { id } } });

type Window = { limit: number; offset: number };
type Page<T> = { count: number; next?: string | null; results: T[] };

/** A paginated list, as the rows loaded so far. */
export function usePaged<T>(
  key: unknown[],
  load: (window: Window) => Promise<Page<T>>,
  poll?: (rows: T[]) => number | false,
) {
  return useInfiniteQuery({
    queryKey: key,
    queryFn: ({ pageParam }) => load({ limit: PAGE_SIZE, offset: pageParam }),
    initialPageParam: 0,
    getNextPageParam: (last, pages) => (last.next ? pages.length * PAGE_SIZE : undefined),
    select: ({ pages }) => ({ rows: pages.flatMap((page) => page.results), count: pages[0]?.count ?? 0 }),
    refetchInterval: ({ state }) => poll?.(state.data?.pages.flatMap((page) => page.results) ?? []) ?? false,
  });
}
export type Paged<T> = ReturnType<typeof usePaged<T>>;

export function useAssets(filter: { parent?: number; root?: boolean; type?: string }) {
  return usePaged(["assets", filter], (window) =>
    unwrap(api.GET("/api/v1/assets/", { params: { query: { ...filter, ...window } } })),
  );
}

export function useAsset(id: number) {
  return useQuery({
    queryKey: ["asset", id],
    queryFn: () => unwrap(api.GET("/api/v1/assets/{id}/", byId(id))),
    enabled: id > 0,
  });
}

export function useOverview() {
  return useQuery({ queryKey: ["overview"], queryFn: () => unwrap(api.GET("/api/v1/overview/")) });
}

export type TypeOf = (name: string) => AssetType;

function indexTypes(types: AssetType[]): TypeOf {
  const known = new Map(types.map((type) => [type.name, type]));
  return (name) => known.get(name) ?? { name, label: name, plural: name, part: "group" };
}

export function useTypeOf(): TypeOf {
  return useSuspenseQuery({
    queryKey: ["asset-types"],
    queryFn: () => unwrap(api.GET("/api/v1/asset-types/")),
    select: indexTypes,
    staleTime: Number.POSITIVE_INFINITY,
  }).data;
}

export function useImportOptions() {
  return useQuery({
    queryKey: ["import-options"],
    queryFn: () => unwrap(api.GET("/api/v1/imports/options/")),
  });
}
