import { useMutation, useQuery } from "@tanstack/react-query";
import { api, queryClient, unwrap } from "@/api/client";

const session = { queryKey: ["session"], queryFn: () => unwrap(api.GET("/api/v1/session/")) };

export const useSession = () => useQuery(session);
export const useIsAdmin = () => useSession().data?.user?.role === "admin";
/** Admins may do all that stewards may. */
export const useIsSteward = () => ["steward", "admin"].includes(useSession().data?.user?.role ?? "");

/** Also sets the CSRF cookie, which every change needs. */
export const refreshSession = () => queryClient.fetchQuery({ ...session, staleTime: 0 });

export function useSignOut() {
  return useMutation({
    mutationFn: () => unwrap(api.DELETE("/api/v1/session/")),
    // A full load, so that nothing of this user's stays in memory.
    onSuccess: () => location.assign("/sign-in"),
  });
}
