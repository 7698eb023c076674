"""Column lineage of SQL. Pure Python: nothing here imports Django or the rest of the project.

Start at `lineage.sql.query.trace_query`. It loads sqlglot, so it is not imported here; the names,
results and dialect facts below are cheap to import.
"""

from lineage.sql.dialects import DIALECTS, GENERIC, DialectFacts
from lineage.sql.names import Name, TableName, parse_table_name
from lineage.sql.results import (
    BoundUse,
    BoundValue,
    ColumnsOf,
    IndirectUse,
    Output,
    Problem,
    QueryLineage,
    Role,
    Source,
)

__all__ = [
    "DIALECTS",
    "GENERIC",
    "BoundUse",
    "BoundValue",
    "ColumnsOf",
    "DialectFacts",
    "IndirectUse",
    "Name",
    "Output",
    "Problem",
    "QueryLineage",
    "Role",
    "Source",
    "TableName",
    "parse_table_name",
]
