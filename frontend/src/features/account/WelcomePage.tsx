import { Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useLocation, useNavigate } from "react-router";
import { api, unwrap } from "@/api/client";
import { Notice } from "@/ui/parts";
import { Loading } from "@/ui/states";
import { Door } from "./Door";
import { PasswordForm } from "./PasswordForm";
import { refreshSession } from "./session";

async function redeem(token: string) {
  const before = await refreshSession();
  if (!token) return before;
  await unwrap(api.POST("/api/v1/session/link/", { body: { token } }));
  // A reload must not try the spent token again.
  history.replaceState(history.state, "", location.pathname);
  return refreshSession();
}

export function WelcomePage() {
  const token = useLocation().hash.slice(1);
  const navigate = useNavigate();
  // A query that never refetches posts the token once, however often the page renders.
  const { data, error, isPending } = useQuery({
    queryKey: ["link", token],
    queryFn: () => redeem(token),
    staleTime: "static",
    retry: false,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  if (isPending) {
    return (
      <Door title="Signing you in">
        <Loading />
      </Door>
    );
  }
  if (!data?.user) {
    return (
      <Door title="This link does not work">
        <Notice tone="bad">{error?.message ?? "The link is incomplete. Ask an admin for a new one."}</Notice>
        <Button component={Link} to="/sign-in" variant="default">
          Sign in with a password
        </Button>
      </Door>
    );
  }
  return (
    <Door title="Welcome">
      <p className="muted">
        You are signed in as <strong>{data.user.username}</strong>. The link works only once, so set a
        password for next time.
      </p>
      <PasswordForm user={data.user} askCurrent={false} onSaved={() => navigate("/", { replace: true })} />
      <Button component={Link} to="/" replace variant="default">
        Skip for now
      </Button>
    </Door>
  );
}
