import type { AssetDetail, Basis } from "@/api/types";
import { humanise, number } from "@/ui/format";

export type Parameter = {
  name: string;
  type?: string;
  value?: string | null;
  origin?: string;
  prompt?: string;
};

export type Passed = { name: string; expression?: string; value?: string | null };
export type Instance = { name?: string; basis: Basis; origin?: string; values?: Record<string, string> };

/** The attributes that have a section of their own. */
type Structured = {
  parameters?: Parameter[];
  properties?: { name: string; value: string }[];
  sql?: { label: string; text: string }[];
  commands?: { label: string; text: string }[];
  passes?: Passed[];
  instances?: Instance[];
  changed_since_compiled?: string[];
  excluded?: boolean;
  activity?: string;
  derivation?: string;
  constraint?: string;
  stage_type?: string;
  signature?: { name: string; type?: string }[];
  line_count?: number;
  statements?: number;
  statements_understood?: number;
};

const SHOWN_ELSEWHERE = new Set([
  "description",
  "position",
  "kind",
  "x",
  "y",
  "to",
  "excluded",
  "activity",
  "derivation",
  "constraint",
  "stage_type",
  "line_count",
  "statements",
  "statements_understood",
]);

export const structured = (asset: AssetDetail) => asset.attributes as Structured;

export function factsOf(asset: AssetDetail) {
  const scalars = Object.entries(asset.attributes)
    .filter(([name, value]) => !SHOWN_ELSEWHERE.has(name) && typeof value !== "object" && value !== "")
    .map(([name, value]) => ({
      name: humanise(name),
      value: typeof value === "boolean" ? (value ? "Yes" : "No") : String(value),
    }));
  const properties = (structured(asset).properties ?? []).map(({ name, value }) => ({
    name: humanise(name),
    value,
  }));
  const { statements, statements_understood: understood = 0 } = structured(asset);
  const coverage =
    statements === undefined
      ? []
      : [
          {
            name: "Statements that move data",
            value: statements ? `${number(understood)} of ${number(statements)} understood` : "None",
          },
        ];
  return [...scalars, ...coverage, ...properties];
}
