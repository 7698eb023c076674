import pytest

from lineage.sql.names import Name, TableName
from lineage.sql.script_results import EdgeKind, ScriptLineage
from lineage.sql.statements.session import Session
from tests.lineage.sql.statements.harness import Catalog, facts, spell, trace


def session_of(dialect):
    return Session(dialect, Catalog(), None, ScriptLineage())


def described(table):
    return [(c.name.text, c.data_type, c.nullable, c.key, c.references, c.comment) for c in table.columns]


def test_a_definition_has_types_keys_and_comments_after_its_changes():
    (table,) = trace(
        "oracle",
        """CREATE TABLE n (id NUMBER(9, 0) NOT NULL ENABLE, key VARCHAR2(5 BYTE) DEFAULT 'a,b', gone DATE,
             at TIMESTAMP (6) WITH TIME ZONE, CONSTRAINT pk PRIMARY KEY (id) USING INDEX PCTFREE 10)
           SEGMENT CREATION IMMEDIATE LOB (doc) STORE AS BASICFILE (CHUNK 8192);
           ALTER TABLE n ADD CONSTRAINT fk FOREIGN KEY (key) REFERENCES r (k) ON DELETE CASCADE;
           ALTER TABLE n MODIFY (key VARCHAR2(9) NOT NULL);
           ALTER TABLE n DROP COLUMN gone;
           COMMENT ON COLUMN n.at IS 'It''s local';
           COMMENT ON TABLE n IS 'Notes'""",
    ).tables
    assert (table.kind, table.comment, table.line, table.last_line) == ("table", "Notes", 1, 3)
    assert described(table) == [
        ("id", "NUMBER(9, 0)", False, True, "", ""),
        ("key", "VARCHAR2(9)", False, False, "r (k)", ""),
        ("at", "TIMESTAMP (6) WITH TIME ZONE", None, False, "", "It's local"),
    ]


def test_hive_adds_a_column_before_the_partitions():
    (table,) = trace(
        "hive",
        """CREATE TABLE n (p STRUCT<a: INT COMMENT 'inner', b: ARRAY<INT>> COMMENT 'a > b')
           PARTITIONED BY (d INT);
           ALTER TABLE n ADD COLUMNS (q INT)""",
    ).tables
    assert [(c.name.text, c.comment) for c in table.columns] == [("p", "a > b"), ("q", ""), ("d", "")]


def test_changes_to_a_table_defined_elsewhere_are_handed_on():
    lineage = trace("postgres", "ALTER TABLE t ADD e int, DROP COLUMN x, ALTER y TYPE text USING y::text")
    changes = [(a.action, a.column.name.text, a.column.data_type) for a in lineage.alterations]
    assert changes == [("add", "e", "int"), ("drop", "x", ""), ("change", "y", "text")]
    assert not lineage.tables


def test_a_database_link_keeps_no_password():
    sql = "CREATE DATABASE LINK hq.example CONNECT TO etl IDENTIFIED BY hush USING '(SERVICE_NAME = fin)'"
    lineage = trace("oracle", sql)
    assert [(link.name, link.connection, link.user) for link in lineage.links] == [
        ("hq.example", "fin", "etl")
    ]
    assert "hush" not in repr(lineage)


def test_edges_have_the_expression_and_line_where_the_value_was_made():
    lineage = trace(
        "tsql",
        """SELECT a,
             b * 2 AS twice INTO #w FROM s
           WHERE c > 0;
           INSERT u SELECT a, twice,
             COUNT(*) FROM #w""",
    )
    assert {
        (e.kind, e.source and spell(e.source), spell(e.target), e.line, e.expression, e.role)
        for e in lineage.edges
    } == {
        (EdgeKind.DIRECT, "s.a", "u.x", 4, "", ""),
        (EdgeKind.DIRECT, "s.b", "u.y", 2, "b * 2", ""),
        (EdgeKind.ORIGIN, None, "u.z", 5, "COUNT(*)", "generated"),
        (EdgeKind.INDIRECT, "s.c", "u", 3, "c > 0", "filter"),
        (EdgeKind.ROWS, "s", "u", 3, "", ""),
    }


@pytest.mark.parametrize(
    ("dialect", "sql", "into"),
    [
        ("oracle", "SELECT a, b BULK COLLECT INTO rec.p, items(i) FROM s", ("rec.p", "items(i)")),
        ("postgres", "SELECT INTO STRICT p, q a, b FROM s", ("p", "q")),
        ("postgres", "DELETE FROM s RETURNING a, b INTO p, q", ("p", "q")),
        ("mysql", "SELECT a, b FROM s INTO @p, @q", ("@p", "@q")),
        ("tsql", "SELECT TOP 1 @p = a, @q += b FROM s", ("@p", "@q")),
    ],
)
def test_into_gives_variables_their_values(dialect, sql, into):
    outcome = session_of(dialect).run(sql, 1, into_variables=True)
    assert outcome.into == into
    assert [[o.column.text for o in c.value.origins] for c in outcome.relation.columns] == [["a"], ["b"]]


def test_a_temporary_table_holds_both_arms_of_a_branch_and_reaches_a_fixed_point():
    session = session_of("tsql")
    session.declare_table(Name("@w"), "(p INT)", 1)
    before = session.snapshot()
    session.run(
        "INSERT @w SELECT a FROM s", 2, control=session.condition("EXISTS (SELECT 1 FROM r WHERE d = 1)", 2)
    )
    first_arm = session.snapshot()
    session.restore(before)
    session.run("INSERT @w SELECT k FROM r", 3)
    session.restore(first_arm, session.snapshot())
    merged = session.snapshot()
    session.run("INSERT @w SELECT k FROM r", 3)
    assert session.unchanged_since(merged)
    assert not session.unchanged_since(before)
    for _ in range(2):
        session.insert(TableName(Name("t")), [Name("x")], session.query("SELECT p FROM @w", 4), 4)
    assert facts(session.lineage) == {"s.a>t.x", "r.k>t.x", "r.d~t"}
    assert len(session.lineage.edges) == len(set(session.lineage.edges))


@pytest.mark.parametrize(
    "sql",
    [
        "-- why\nGRANT INSERT ON t TO app",
        "CREATE UNIQUE INDEX i ON t (x)",
        "BEGIN",
        "SET x = 1",
        "TRUNCATE t",
    ],
)
def test_a_statement_that_moves_no_data_is_accounted_for(sql):
    assert [(s.moves_data, s.understood) for s in trace("postgres", sql).statements] == [(False, True)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT " + "(" * 500 + "a" + ")" * 500 + " FROM s",
        "SELECT a FROM s WHERE b = 'open",
        "SELECT a FROM s" + " " * 2_000_000,
    ],
    ids=["deep", "unclosed", "long"],
)
def test_a_statement_past_a_limit_keeps_its_tables(query):
    assert facts(trace("postgres", f"INSERT INTO t (x) {query}")) == {"s>t!", "unparsed"}
