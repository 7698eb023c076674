import { Button, Divider, TextInput } from "@mantine/core";
import { Navigate, useSearchParams } from "react-router";
import { api, unwrap } from "@/api/client";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/parts";
import { Door } from "./Door";
import { refreshSession, useSession } from "./session";

/** Only a page of this site: a crafted link must not send someone elsewhere. */
const ownPage = (next: string | null) => (next && /^\/(?![/\\\s])/.test(next) ? next : "/");

/** By code, so that a crafted link cannot put its own words on this page. */
const REFUSALS = new Map([
  ["no-role", "None of your groups has access to Headwater. Ask an admin which one you need."],
  ["deactivated", "Your account here is deactivated. An admin can change that."],
  ["denied", "The identity provider did not let you in, or the sign-in was cancelled."],
  ["expired", "That sign-in took too long, or began in another browser. Try again."],
  [
    "provider",
    "The identity provider could not be reached, or its answer was not valid. The server's log has the cause.",
  ],
  ["off", "Single sign-on is not set up here."],
]);

async function signIn(field: (name: string) => string) {
  await refreshSession();
  await unwrap(
    api.POST("/api/v1/session/", { body: { username: field("username"), password: field("password") } }),
  );
  await refreshSession();
}

export function SignInPage() {
  const [params] = useSearchParams();
  const { user, provider } = useSession().data ?? {};
  const next = ownPage(params.get("next"));
  const refusal = REFUSALS.get(params.get("error") ?? "");
  if (user) return <Navigate to={next} replace />;
  return (
    <Door title="Sign in">
      {refusal && <Notice tone="bad">{refusal}</Notice>}
      {provider && (
        <>
          <Button component="a" href={`/oidc/start?${new URLSearchParams({ next })}`}>
            Continue with {provider}
          </Button>
          <Divider label="or with a password" />
        </>
      )}
      <Form action="Sign in" send={signIn} secondary={Boolean(provider)}>
        <TextInput
          name="username"
          label="Username"
          autoComplete="username"
          required
          withAsterisk={false}
          autoFocus
        />
        <TextInput
          name="password"
          type="password"
          label="Password"
          autoComplete="current-password"
          required
          withAsterisk={false}
        />
      </Form>
      <p className="muted small">
        No password, or forgotten it? An admin can give you a one-time sign-in link.
      </p>
    </Door>
  );
}
