import { type ComponentType, lazy } from "react";
import type { Direction, Part } from "@/api/types";
import type { Question } from "@/features/lineage/question";

export type ReportView = {
  /** The `view` of the address. */
  key: string;
  label: string;
  /** Choosing the tab sets it. */
  direction?: Direction;
  /** It follows every kind of flow and has its own summary, so the page's switches mean nothing to it. */
  complete?: boolean;
  applies: (part: Part) => boolean;
  Component: ComponentType<{ question: Question }>;
};

const always = () => true;

export const REPORTS: ReportView[] = [
  { key: "text", label: "List", applies: always, Component: lazy(() => import("./TextReport")) },
  { key: "final", label: "Final assets", applies: always, Component: lazy(() => import("./FinalReport")) },
  {
    key: "derivation",
    label: "How is this calculated?",
    direction: "upstream",
    complete: true,
    applies: (part) => part === "member",
    Component: lazy(() => import("./DerivationReport")),
  },
  {
    key: "impact",
    label: "Impact",
    direction: "downstream",
    complete: true,
    applies: (part) => part !== "design",
    Component: lazy(() => import("./ImpactReport")),
  },
];
