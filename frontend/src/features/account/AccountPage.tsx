import { Button } from "@mantine/core";
import { AS_OF } from "@/api/asOf";
import { humanise } from "@/ui/format";
import { Facts, Notice, PageHead, Section } from "@/ui/parts";
import { PasswordForm } from "./PasswordForm";
import { useSession, useSignOut } from "./session";
import { Tokens } from "./Tokens";

export function AccountPage() {
  const user = useSession().data?.user;
  const signOut = useSignOut();
  if (!user) return null;
  const facts = {
    Username: user.username,
    Role: humanise(user.role ?? ""),
    Name: user.name,
    Email: user.email,
  };
  return (
    <div className="page narrow">
      <PageHead title="Account">
        <Button variant="default" loading={signOut.isPending} onClick={() => signOut.mutate()}>
          Sign out
        </Button>
      </PageHead>
      {signOut.error && <Notice tone="bad">You are still signed in. {signOut.error.message}</Notice>}
      {!user.has_password && !user.external && (
        <Notice tone="warn">
          You have no password yet. Set one, or you will need a new link after signing out.
        </Notice>
      )}
      <Facts facts={Object.entries(facts).flatMap(([name, value]) => (value ? [{ name, value }] : []))} />
      {!user.external && (
        <Section title="Password">
          <div className="card padded">
            <PasswordForm user={user} askCurrent={user.has_password} />
          </div>
        </Section>
      )}
      {!AS_OF && <Tokens />}
    </div>
  );
}
