import { Button } from "@mantine/core";
import { useState } from "react";
import { useSession } from "@/features/account/session";
import { Notice } from "@/ui/parts";
import { CreatingDialog } from "./forms";
import { useGlossary } from "./queries";
import { Chip, textValue } from "./values";

/** A login with the steward role is not yet a steward whom assets can name. */
export function OwnSteward() {
  const [open, setOpen] = useState(false);
  const user = useSession().data?.user;
  const mine = useGlossary().data?.my_stewards;
  if (!user || !mine) return null;
  if (mine.length > 0)
    return (
      <div className="row wrap">
        <span className="muted">You act for</span>
        {mine.map((steward) => (
          <Chip key={steward.id} asset={steward} />
        ))}
      </div>
    );
  if (user.role !== "steward") return null;
  const start = { name: [textValue(user.name || user.username)], logins: [textValue(user.username)] };
  return (
    <>
      <Notice tone="plain">
        <div className="row">
          <p className="grow">
            You can edit and review, but no steward here stands for you. Add yourself, or put your username
            under “Signs in as” on your team's page.
          </p>
          <Button size="xs" variant="default" onClick={() => setOpen(true)}>
            Add me
          </Button>
        </div>
      </Notice>
      {open && <CreatingDialog type="steward" start={start} onClose={() => setOpen(false)} />}
    </>
  );
}
