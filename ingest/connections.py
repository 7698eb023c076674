"""Connections, and the mappings that say which database each leads to."""

from __future__ import annotations

from dataclasses import dataclass

from ingest.analysis import Analysis
from ingest.documents import Context
from ingest.environment import Authority, publish_setting, setting
from lineage.sql.dialects import DIALECTS, GENERIC
from lineage.sql.names import Name

USES = "connections in use"


@dataclass(frozen=True)
class Connection:
    """How a process reaches a database, after its parameters are put in. Empty means not given."""

    name: str
    dialect: str = ""
    user: str = ""
    schema: str = ""
    # Its name is only a label for a database, as an ODBC data source's is, and nothing has mapped it.
    is_alias: bool = False

    @property
    def default_schema(self) -> str:
        facts = DIALECTS.get(self.dialect)
        if self.schema or facts is None:
            return self.schema
        return (self.user if facts.user_is_schema else facts.default_schema) or ""

    def variant(self, name: Name) -> str:
        facts = DIALECTS.get(self.dialect)
        folded = facts.fold(Name(name.text)) if facts else name.text
        return name.text if name.quoted and folded != name.text else ""


def publish_mapping(analysis: Analysis, source: str, name: str, to: Connection, authority: Authority) -> None:
    mapping = {"database": to.name, "dialect": to.dialect, "user": to.user, "schema": to.schema}
    publish_setting(analysis, source, f"connection {name}", mapping, authority)


def mapped(context: Context, analysis: Analysis, source: str, connection: Connection) -> Connection:
    result, is_mapped = connection, False
    # A second step lets a mapping of the database itself give the schema for all that lead to it.
    for _ in range(2):
        if mapping := result.name and setting(context, source, f"connection {result.name}"):
            dialect = mapping["dialect"] if result.dialect in ("", GENERIC) else ""
            result, is_mapped = (
                Connection(
                    result.name if is_mapped else mapping["database"] or result.name,
                    dialect or result.dialect,
                    result.user or mapping["user"],
                    result.schema or mapping["schema"],
                ),
                True,
            )
    if connection.name:
        use = {
            "database": result.name,
            "dialect": result.dialect,
            "schema": result.schema,
            "mapped": is_mapped,
        }
        analysis.publish(USES, {"source": source, "name": connection.name, **use})
    return result
