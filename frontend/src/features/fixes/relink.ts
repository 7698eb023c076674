import { useMutation } from "@tanstack/react-query";
import { api, queryClient, unwrap } from "@/api/client";
import { byId, usePaged } from "@/api/queries";
import type { Coverage, Fix, Import } from "@/api/types";
import { isBusy } from "@/features/imports/status";

export const RELINK = ["relink"];
export const COVERAGE = ["coverage"];
const POLL_MS = 300;

/** `changes` is left out where no share is on screen, since none was fetched again. */
export type Relinked = { run: Import; changes?: { before: Coverage; after: Coverage }[] };

export const postFix = (body: Fix) => unwrap(api.POST("/api/v1/fixes/", { body }));
export const removeFix = (id: number) => unwrap(api.DELETE("/api/v1/fixes/{id}/", byId(id)));

export function useFixes(filter: { kind?: Fix["kind"]; asset?: number }) {
  return usePaged(["fixes", filter], (window) =>
    unwrap(api.GET("/api/v1/fixes/", { params: { query: { ...filter, ...window } } })),
  );
}

/** Starts an import, waits for it, and refreshes all that is on screen. RelinkStatus tells the outcome. */
export function useRelink() {
  return useMutation({ mutationKey: RELINK, mutationFn: relink });
}

async function relink(start: () => Promise<Import>): Promise<Relinked> {
  const coverage = () => queryClient.getQueryData<Coverage[]>(COVERAGE) ?? [];
  const earlier = coverage();
  let run = await start();
  while (isBusy(run)) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    run = await unwrap(api.GET("/api/v1/imports/{id}/", byId(run.id)));
  }
  await queryClient.invalidateQueries();
  if (run.status !== "done") throw new Error(run.error);
  if (run.counts.refused > 0) throw new Error(await refusals(run));
  if (!queryClient.getQueryCache().find({ queryKey: COVERAGE })?.isActive()) return { run };
  const changes = coverage().flatMap((after) => {
    const before = earlier.find(({ source }) => source === after.source);
    const moved = before && (before.traced !== after.traced || before.written !== after.written);
    return moved ? [{ before, after }] : [];
  });
  return { run, changes };
}

async function refusals({ id }: Import): Promise<string> {
  const { results } = await unwrap(
    api.GET("/api/v1/imports/{id}/items/", {
      params: { path: { id }, query: { outcome: "refused", limit: 3 } },
    }),
  );
  return results.map(({ file, message }) => `${file} was refused. ${message}`).join(" ");
}
