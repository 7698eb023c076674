"""PostgreSQL's own record of the columns that its system views use, against ours.

pg_depend has no rows for the system catalogs themselves, so each view is made again over copies of them.
"""

from collections import defaultdict

import pytest
from django.db import connection

from lineage.sql.script_results import ScriptLineage
from lineage.sql.statements.session import Session

pytestmark = [pytest.mark.postgres, pytest.mark.django_db]

RELATIONS = """
    SELECT c.oid, nspname, relname, relkind FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname IN ('pg_catalog', 'information_schema') AND relkind IN ('r', 'v')
"""
COLUMNS = """
    SELECT relname, attname FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_class c ON c.oid = attrelid
    WHERE c.oid = ANY (%s) AND attnum > 0 ORDER BY attnum
"""
DEPENDENCIES = """
    SELECT used.relname, attname
    FROM pg_catalog.pg_depend d
    JOIN pg_catalog.pg_rewrite r ON r.oid = d.objid AND d.classid = 'pg_catalog.pg_rewrite'::regclass
    JOIN pg_catalog.pg_class used ON used.oid = d.refobjid
    JOIN pg_catalog.pg_attribute a ON attrelid = d.refobjid AND attnum = d.refobjsubid
    WHERE r.ev_class = %s::regclass AND attnum > 0
"""
# These take whole rows of the real catalogs, so the copies need their own.
ROW_FUNCTIONS = {"_pg_truetypid": "oid", "_pg_truetypmod": "int"}


class Catalog:
    def __init__(self, columns):
        self.known = columns

    def identify(self, table):
        return str(table)

    def columns(self, table):
        return self.known.get(table.name.text)


def rows(sql, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters or None)
        return cursor.fetchall() if cursor.description else []


def copy_catalogs(relations):
    rows("SET LOCAL allow_system_table_mods = on")  # for columns of the type anyarray
    rows("CREATE SCHEMA copies; CREATE SCHEMA again")
    for _, schema, name, kind in relations:
        if schema == "pg_catalog" and kind == "r":
            rows(f"CREATE TABLE copies.{name} (LIKE pg_catalog.{name})")
    for name, result in ROW_FUNCTIONS.items():
        signature = f"information_schema.{name}(copies.pg_attribute, copies.pg_type)"
        rows(f"CREATE FUNCTION {signature} RETURNS {result} LANGUAGE sql AS 'SELECT NULL::{result}'")
    rows("SET LOCAL search_path = copies, pg_catalog")


def test_system_views_use_the_columns_that_postgresql_says():
    relations = rows(RELATIONS)
    views = {
        name: rows("SELECT pg_get_viewdef(%s)", oid)[0][0] for oid, _, name, kind in relations if kind == "v"
    }
    columns = defaultdict(list)
    for table, column in rows(COLUMNS, [oid for oid, *_ in relations]):
        columns[table].append(column)
    copy_catalogs(relations)

    differences = {}
    for name, query in views.items():
        statement = f'CREATE VIEW again."{name}" AS {query}'
        rows(statement)
        theirs = set(rows(DEPENDENCIES, f'again."{name}"'))
        lineage = ScriptLineage()
        Session("postgres", Catalog(columns), None, lineage).run(statement, 1)
        ours = {(r.place.store.name.text, r.place.column.text) for r in lineage.reads if r.place.column}
        assert theirs <= ours, name
        if ours - theirs:
            differences[name] = ours - theirs
        # The only gaps are for functions in FROM, whose bodies are not SQL.
        assert all(gap.message.startswith("What the function") for gap in lineage.gaps), name

    assert len(views) >= 140
    # Two views hand whole rows to a function. pg_depend then names no column, and we name them all.
    assert differences.keys() == {"attributes", "columns"}
    for name, extra in differences.items():
        assert "_pg_truetypid(a.*, t.*)" in views[name]
        assert {table for table, _ in extra} == {"pg_attribute", "pg_type"}
