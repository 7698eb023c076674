import type { Gap } from "@/api/types";
import { counted, humanise } from "@/ui/format";

export type Cause = Gap["cause"];

/** Whether the cause hides which columns a table has, so that the table is counted in their place. */
const HIDES_COLUMNS: Record<Cause, boolean> = {
  unresolved_parameter: false,
  unmapped_connection: false,
  missing_connection: false,
  missing_schema: false,
  missing_container: false,
  missing_job: false,
  missing_sql_file: false,
  missing_definition: true,
  opaque_step: false,
  unknown_column: false,
  undeclared_columns: true,
  unparsed_expression: false,
  unparsed_sql: true,
  dynamic_sql: true,
  stale_override: false,
  unread_document: false,
};

export const CAUSES = Object.keys(HIDES_COLUMNS) as Cause[];

export const causeLabel = (cause: Cause) => humanise(cause).replace("sql", "SQL");

export const blocked = ({ cause, blocks }: Pick<Gap, "cause" | "blocks">) =>
  HIDES_COLUMNS[cause] || blocks === 1
    ? counted(blocks, "column or table", "columns or tables")
    : counted(blocks, "column");
