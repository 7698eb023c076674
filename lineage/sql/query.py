"""The entry point for tracing one SELECT."""

import re

from lineage.sql.results import ColumnsOf, Problem, QueryLineage


def trace_query(
    sql: str, dialect: str, columns_of: ColumnsOf, *, placeholder: re.Pattern[str] | None = None
) -> QueryLineage:
    """Trace a query's columns to stored ones. Bad SQL gives problems, never an exception.

    `dialect` is a key of `DIALECTS`. `placeholder` matches the tool's unresolved parameters,
    which stay in names as spelled.
    """
    return QueryLineage(problems=(Problem("Queries are not traced yet.", 1),), parsed=False)
