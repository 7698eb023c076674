import { useMutation, useQuery } from "@tanstack/react-query";
import { AS_OF } from "@/api/asOf";
import { api, queryClient, unwrap } from "@/api/client";

const session = { queryKey: ["session"], queryFn: () => unwrap(api.GET("/api/v1/session/")) };

export const useSession = () => useQuery(session);
export const useRole = () => useSession().data?.user?.role;
/** These two decide which changes a page offers, and the past offers none. */
export const useIsAdmin = () => useRole() === "admin" && !AS_OF;
/** Admins may do all that stewards may. */
export const useIsSteward = () => ["steward", "admin"].includes(useRole() ?? "") && !AS_OF;

/** Also sets the CSRF cookie, which every change needs. */
export const refreshSession = () => queryClient.fetchQuery({ ...session, staleTime: 0 });

export function useSignOut() {
  return useMutation({
    mutationFn: () => unwrap(api.DELETE("/api/v1/session/")),
    // A full load, so that nothing of this user's stays in memory.
    onSuccess: () => location.assign("/sign-in"),
  });
}
