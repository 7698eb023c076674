import { TextInput } from "@mantine/core";
import { Navigate, useSearchParams } from "react-router";
import { api, unwrap } from "@/api/client";
import { Form } from "@/ui/Form";
import { Door } from "./Door";
import { refreshSession, useSession } from "./session";

/** Only a page of this site: a crafted link must not send someone elsewhere. */
const ownPage = (next: string | null) => (next && /^\/(?![/\\\s])/.test(next) ? next : "/");

async function signIn(field: (name: string) => string) {
  await refreshSession();
  await unwrap(
    api.POST("/api/v1/session/", { body: { username: field("username"), password: field("password") } }),
  );
  await refreshSession();
}

export function SignInPage() {
  const [params] = useSearchParams();
  if (useSession().data?.user) return <Navigate to={ownPage(params.get("next"))} replace />;
  return (
    <Door title="Sign in">
      <Form action="Sign in" send={signIn}>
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
