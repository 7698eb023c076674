import type { ChangeSort } from "@/api/types";
import { SIGNS } from "@/features/history/signs";
import { humanise, number } from "@/ui/format";
import type { Tone } from "@/ui/parts";
import type { DrawnEdge, Wire } from "./graph/model";
import { CERTAINTY, MANUAL, OPERATIONAL } from "./words";

export type Mark = { mark: string; tone: Tone; label: string; hint: string; at: "start" | "middle" | "end" };

/** Of edges that are drawn as one. */
export function changeOf(edges: DrawnEdge[]): ChangeSort | undefined {
  const first = edges[0]?.change;
  return edges.every(({ change }) => change === first) ? first : "changed";
}

export const changeMark = (change: ChangeSort): Mark => ({
  ...SIGNS[change],
  hint: `${SIGNS[change].label} between the two moments.`,
  at: "middle",
});

/** The signs on a wire, by which nothing is told by colour alone. */
export function marksOf({ certainty, operational, edges, hidden, count }: Wire): Mark[] {
  const marks: Mark[] = [];
  const change = changeOf(edges);
  if (change) marks.push(changeMark(change));
  if (certainty === "declared" && edges.some((edge) => edge.manual)) marks.push({ ...MANUAL, at: "end" });
  else if (certainty !== "exact")
    marks.push({ ...CERTAINTY[certainty], label: humanise(certainty), at: "end" });
  if (operational) marks.push({ ...OPERATIONAL, at: "start" });
  if (hidden) {
    const hint = "The line passes this many boxes that the filters hide.";
    marks.push({ mark: `+${hidden}`, tone: "plain", label: "Hidden on the way", hint, at: "middle" });
  }
  if (count) {
    const hint = "How many edges lead from one group to the other.";
    marks.push({ mark: number(count), tone: "plain", label: "Edges", hint, at: "middle" });
  }
  return marks;
}
