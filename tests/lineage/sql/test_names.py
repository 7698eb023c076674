import re

import pytest

from lineage.sql import DIALECTS, Name, TableName, parse_table_name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" fin . items ", TableName(Name("items"), Name("fin"))),
        ('"a.""b"@hq.example', TableName(Name('a."b', quoted=True), link="hq.example")),
        ("[my db]..`t`", TableName(Name("t", quoted=True), None, Name("my db", quoted=True))),
        ("far.db.dbo.t", TableName(Name("t"), Name("dbo"), Name("db"), "far")),
        ("#Set.schema#.T_#No#", TableName(Name("T_#No#"), Name("#Set.schema#"))),
        ("", TableName(Name(""))),
    ],
)
def test_a_typed_table_name_is_split(text, expected):
    assert parse_table_name(text, "generic", re.compile(r"#[\w.]+#")) == expected


def test_bigquery_quotes_a_whole_path():
    assert str(parse_table_name("`shop.sales.items`", "bigquery").schema.text) == "sales"


@pytest.mark.parametrize(("dialect", "stored"), [("db2", "AB"), ("greenplum", "ab"), ("tsql", "Ab")])
def test_only_unquoted_names_fold(dialect, stored):
    fold = DIALECTS[dialect].fold
    assert (fold(Name("Ab")), fold(Name("Ab", quoted=True))) == (stored, "Ab")
