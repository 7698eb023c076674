import type { ChangeSort } from "@/api/types";
import type { Tone } from "@/ui/parts";

/** Each sort of change has a sign as well as a colour. */
export const SIGNS: Record<ChangeSort, { mark: string; tone: Tone; label: string }> = {
  added: { mark: "+", tone: "good", label: "Added" },
  removed: { mark: "−", tone: "bad", label: "Removed" },
  changed: { mark: "≠", tone: "warn", label: "Changed" },
};
export const SORTS = Object.keys(SIGNS) as ChangeSort[];
