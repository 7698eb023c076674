import type { Role } from "@/api/types";
import { humanise } from "@/ui/format";

/** As a select's choices, lowest first. */
export const ROLES = (["viewer", "steward", "admin"] satisfies Role[]).map((value) => ({
  value,
  label: humanise(value),
}));
