"""Other names for tables and databases: synonyms, aliases and database links."""

import re
from dataclasses import replace

from lineage.sql.names import TableName
from lineage.sql.script_results import DatabaseLink, Synonym
from lineage.sql.statements.cursor import Cursor
from lineage.sql.statements.step import Step
from lineage.sql.values import key_of


def create_synonym(step: Step, cursor: Cursor, public: bool) -> None:
    written = cursor.table()
    if written.schema and step.facts.parser == "oracle":
        public |= key_of(written.schema) == "PUBLIC"
    name = TableName(written.name) if public else step.tables.new_name(written)
    cursor.until("FOR")
    cursor.expect("FOR")
    cursor.take("TABLE")
    target = cursor.table()
    is_beside = not (target.schema or target.link or public)
    target = replace(name, name=target.name) if is_beside else step.tables.new_name(target)
    step.tables.define_synonym(name, target, public)
    step.recorder.add(Synonym(name, target, step.line, public))


def create_link(step: Step, cursor: Cursor) -> None:
    name = ".".join(part.text for part in cursor.dotted())
    account = cursor.after("CONNECT TO")
    user = account.name().text if account and not account.sees("CURRENT_USER") else ""
    connection = cursor.after("USING").string() or name
    if service := re.search(r"(?:SERVICE_NAME|SID)\s*=\s*([^\s)]+)", connection, re.IGNORECASE):
        connection = service[1]
    step.recorder.add(DatabaseLink(name, connection, user, step.line))
