import type { Gap } from "@/api/types";
import { counted, humanise } from "@/ui/format";

export type Cause = Gap["cause"];
export type RemedyName =
  "value" | "database" | "schema" | "export" | "ddl" | "sqlFile" | "override" | "removal";

/** `wholeTables`: it can hide which columns a table has, and the table is then counted in their place. */
const TRAITS: Record<Cause, { remedy?: RemedyName; wholeTables?: true }> = {
  unresolved_parameter: { remedy: "value" },
  unmapped_connection: { remedy: "database" },
  missing_connection: {},
  missing_schema: { remedy: "schema" },
  missing_container: { remedy: "export" },
  missing_job: { remedy: "export" },
  missing_sql_file: { remedy: "sqlFile" },
  missing_definition: { remedy: "ddl", wholeTables: true },
  invalid_row: {},
  opaque_step: { remedy: "override" },
  unknown_column: { remedy: "override" },
  undeclared_columns: { wholeTables: true },
  unparsed_expression: { remedy: "override" },
  unparsed_sql: { remedy: "override", wholeTables: true },
  dynamic_sql: { wholeTables: true },
  stale_override: { remedy: "removal" },
  unknown_asset: {},
  unapplied_rule: {},
  unread_document: {},
};

export const CAUSES = Object.keys(TRAITS) as Cause[];

export const causeLabel = (cause: Cause) => humanise(cause).replace("sql", "SQL");

export const blocked = ({ cause, blocks }: Pick<Gap, "cause" | "blocks">) =>
  TRAITS[cause].wholeTables || blocks === 1
    ? counted(blocks, "column or table", "columns or tables")
    : counted(blocks, "column");

/** How an admin can close a gap in the UI, if at all. */
export function remedyOf({ cause, via, step, fix }: Gap): RemedyName | undefined {
  const { remedy } = TRAITS[cause];
  if (remedy === "override" && (step?.type !== "stage" || step.kind === "activity")) return undefined;
  // The cause also covers a stage that names no table or file, which no DDL mends.
  if (remedy === "ddl" && !/definition/i.test(fix)) return undefined;
  // A dbt model's SQL comes in a manifest, not in a file of its own.
  if (remedy === "sqlFile" && via.type === "script") return undefined;
  return remedy;
}
