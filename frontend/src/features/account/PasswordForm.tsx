import { TextInput } from "@mantine/core";
import { api, unwrap } from "@/api/client";
import type { User } from "@/api/types";
import { Form } from "@/ui/Form";
import { refreshSession } from "./session";

const SECRET = { type: "password", required: true, withAsterisk: false };

export function PasswordForm({
  user,
  askCurrent,
  onSaved,
}: {
  user: User;
  askCurrent: boolean;
  onSaved?: () => void;
}) {
  async function save(field: (name: string) => string) {
    if (field("password") !== field("again")) throw new Error("The two passwords differ.");
    const body = { current: field("current") || undefined, password: field("password") };
    await unwrap(api.POST("/api/v1/session/password/", { body }));
    await refreshSession();
    onSaved?.();
  }
  return (
    <Form action="Save password" send={save} done="Your password is saved.">
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={user.username} />
      {askCurrent && (
        <TextInput {...SECRET} name="current" label="Current password" autoComplete="current-password" />
      )}
      <TextInput {...SECRET} name="password" label="New password" autoComplete="new-password" />
      <TextInput {...SECRET} name="again" label="Repeat it" autoComplete="new-password" />
    </Form>
  );
}
