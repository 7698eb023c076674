import { useMutation, useQuery } from "@tanstack/react-query";
import { api, queryClient, unwrap } from "@/api/client";
import { byId } from "@/api/queries";

export const POLL_MS = 30_000;

export const useUnread = () =>
  useQuery({
    queryKey: ["notices", "unread"],
    queryFn: () => unwrap(api.GET("/api/v1/notices/unread/")),
    refetchInterval: POLL_MS,
  });

/** Given no ids, it marks them all. */
export const useMarkRead = () =>
  useMutation({
    mutationFn: (notices?: number[]) => unwrap(api.POST("/api/v1/notices/unread/", { body: { notices } })),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["notices"] }),
  });

export const useSetWatching = (id: number) =>
  useMutation({
    mutationFn: (wanted: boolean) =>
      unwrap(
        wanted ? api.PUT("/api/v1/watches/{id}/", byId(id)) : api.DELETE("/api/v1/watches/{id}/", byId(id)),
      ),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["watches"] }),
  });
