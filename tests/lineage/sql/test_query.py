import random
import re
import subprocess
import sys

import pytest

from catalog.limits import LONGEST_STATEMENT
from lineage.sql import DIALECTS, BoundValue, Name, Problem, Role, Source, TableName
from lineage.sql.parsing import parse_query
from lineage.sql.query import lineage_of, trace_query
from lineage.sql.scope import Environment, Scope
from lineage.sql.tracer import Tracer
from lineage.sql.values import Column, Relation, Value


def trace(sql, dialect="oracle", columns=None):
    return trace_query(sql, dialect, lambda table: columns, placeholder=re.compile(r"#\w+#"))


def sources(output):
    return {f"{source.table}.{source.column.text}" for source in output.sources}


def tables(lineage):
    return [str(table) for table in lineage.tables]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_and_lines_are_as_written(line_end):
    sql = """\ufeff-- totals
        SELECT /*+ FULL(t) */ DISTINCT nvl( a,0 )  AS a,
          NULL b, (SELECT max(c) FROM u) c,
          d
        FROM t LEFT JOIN (SELECT k,
            e*2 AS d FROM v) w ON t.k = w.k
        WHERE (f) BETWEEN 1 AND 2
          AND 1 IN (SELECT g FROM u WHERE h = 1 AND i = 2 OR j = 3)
        GROUP BY CAST(m AS DATE)"""
    lineage = trace(sql.replace("\n", line_end))
    assert [(output.expression, output.line) for output in lineage.outputs] == [
        ("nvl( a,0 )", 2),
        ("NULL", 3),
        ("(SELECT max(c) FROM u)", 3),
        ("e*2", 6),
    ]
    assert {(use.expression, use.line) for use in lineage.indirect} == {
        ("t.k = w.k", 6),
        ("(f) BETWEEN 1 AND 2", 7),
        ("1 IN (SELECT g FROM u WHERE h = 1 AND i = 2 OR j = 3)", 8),
        ("h = 1 AND i = 2 OR j = 3", 8),
        ("CAST(m AS DATE)", 9),
    }


@pytest.mark.parametrize(
    ("dialect", "sql", "expression"),
    [
        ("tsql", "SELECT TOP (5) PERCENT n = LEFT(a, 2) FROM t", "LEFT(a, 2)"),
        ("postgres", "SELECT DISTINCT ON (k) a IS DISTINCT FROM b x FROM t", "a IS DISTINCT FROM b"),
        ("db2", "SELECT d + 3 DAYS AS due FROM t", "d + 3 DAYS"),
        ("teradata", "SEL d (FORMAT 'YY') (CHAR(2)) y FROM t", "d (FORMAT 'YY') (CHAR(2))"),
        ("generic", "SELECT {fn UCASE(a)} FROM t", "{fn UCASE(a)}"),
        ("generic", "SELECT {fn concat('Q', a)} FROM t", "{fn concat('Q', a)}"),
        ("oracle", "SELECT '#A#' || #B# x FROM t", "'#A#' || #B#"),
    ],
)
def test_mended_syntax_is_shown_as_written(dialect, sql, expression):
    assert trace(sql, dialect).outputs[0].expression == expression


def test_each_arm_of_a_union_keeps_its_own_evidence():
    (output,) = trace("SELECT x FROM (SELECT a + 1 x FROM t UNION\nSELECT b FROM u)").outputs
    assert [(arm.expression, arm.line, sources(arm)) for arm in output.branches] == [
        ("a + 1", 1, {"t.a"}),
        ("b", 2, {"u.b"}),
    ]


def test_a_name_is_found_through_an_unexpanded_star():
    lineage = trace("SELECT a + 1 AS n,\n t.* FROM t, u")
    assert [output.is_star for output in lineage.outputs] == [False, True]
    assert sources(lineage.output("N")) == {"t.a", "u.a"}
    through = lineage.output("b")
    assert (through.expression, through.line) == ("t.*", 2)
    assert through.sources == (Source(TableName(Name("t")), Name("b")),)
    assert trace("SELECT * FROM t", columns=["a"]).output("b") is None


def test_declared_columns_that_differ_by_case_stay_apart():
    lineage = trace('SELECT id, "id" FROM t', columns=["id", "ID"])
    assert [sources(output) for output in lineage.outputs] == [{"t.ID"}, {"t.id"}]


def test_bound_values_are_reported_and_are_not_columns():
    lineage = trace("SELECT ? + a FROM t\nWHERE k = ORCHESTRATE.Key AND j IN (:day, :2)")
    first, *conditions = lineage.bound
    assert (first, lineage.outputs[0].bound) == (BoundValue(None, 0, 1), (first,))
    assert conditions == [BoundValue("Key", 1, 2), BoundValue("day", 2, 2), BoundValue("2", 3, 2)]
    assert [(use.value, use.role) for use in lineage.bound_uses] == [
        (value, Role.FILTER) for value in conditions
    ]
    assert {use.column.column.text for use in lineage.indirect} == {"k", "j"}
    assert (tables(lineage), lineage.problems) == (["t"], ())


@pytest.mark.parametrize(("dialect", "table"), [("oracle", "dual"), ("db2", "SYSIBM.SYSDUMMY1")])
def test_dummy_tables_are_not_read(dialect, table):
    lineage = trace(f"SELECT 1 FROM {table}", dialect)
    assert (lineage.tables, lineage.problems, len(lineage.outputs)) == ((), (), 1)


def test_a_parameter_that_stands_for_a_clause_is_a_problem_but_hides_nothing_else():
    lineage = trace("SELECT a FROM t WHERE b = 1\n#More#")
    assert sources(lineage.outputs[0]) == {"t.a"}
    assert lineage.problems == (Problem("The parameter #More# stands for SQL that is not known.", 2),)


@pytest.mark.parametrize(
    ("sql", "message", "line", "read"),
    [
        (" -- nothing", "empty", 1, []),
        ("SELECT a FROM s.t\nWHERE b = 'x", "never closed", 2, ["s.t"]),
        ("SELECT a FROM t\nWHERE (b", "never closed", 2, ["t"]),
        ("CALL refresh()", "not a query", 1, []),
        ("SELECT a FROM t;\nSELECT b FROM u", "second statement", 2, ["t", "u"]),
        (
            "WITH c (k) AS (SELECT EXTRACT(DAY FROM d) FROM #S#.t@hq, dual)\n"
            "SELECT a b c FROM c, (u JOIN v ON f(x, y) = 1), w ORDER BY a, b",
            'near "c"',
            2,
            ["#S#.t@hq", "u", "v", "w"],
        ),
    ],
)
def test_unreadable_sql_gives_a_problem_and_its_tables(sql, message, line, read):
    lineage = trace(sql)
    (problem,) = lineage.problems
    assert message in problem.message
    assert (lineage.parsed, problem.line, tables(lineage)) == (False, line, read)


DOUBLING = ", ".join(f"c{n + 1} AS (SELECT * FROM c{n} a, c{n} b)" for n in range(40))
BEYOND_LIMITS = {
    "length": "SELECT a FROM t --" + "x" * LONGEST_STATEMENT,
    "brackets": f"SELECT {'(' * 5000}a{')' * 5000} FROM t",
    "case": f"SELECT {'CASE WHEN a THEN ' * 5000}1{' END' * 5000} FROM t",
    "prefixes": f"SELECT {'NOT ' * 50_000}a FROM t",
    "backtracking": "SELECT 1 FROM t" + " JOIN t" * 60 + " WHERE",
    "doubling": f"WITH c0 AS (SELECT a FROM t), {DOUBLING} SELECT * FROM c40",
}


@pytest.mark.parametrize("kind", BEYOND_LIMITS)
def test_sql_beyond_a_limit_is_refused(kind):
    lineage = trace(BEYOND_LIMITS[kind])
    assert (lineage.parsed, len(lineage.problems), tables(lineage)) == (False, 1, ["t"])


def test_invalid_sql_that_sqlglot_accepts_is_a_problem():
    lineage = trace("SELECT * REPLACE (a) FROM t", "snowflake")
    assert (lineage.problems, tables(lineage)) == ((Problem("The query is not valid SQL.", 1),), ["t"])


def test_long_chains_are_traced():
    ctes = ", ".join(f"c{n + 1} AS (SELECT a + 1 a FROM c{n} WHERE a > {n})" for n in range(1500))
    chain = trace(f"WITH c0 AS (SELECT a FROM t), {ctes} SELECT a FROM c1500")
    assert (sources(chain.outputs[0]), len(chain.indirect)) == ({"t.a"}, 1500)
    union = trace(" UNION ALL ".join(f"SELECT a FROM t{n}" for n in range(3000)))
    assert sources(union.outputs[0]) == {f"t{n}.a" for n in range(3000)}
    names = [f"c{n}" for n in range(3000)]
    wide = trace(f"SELECT {' || '.join(names)}, t.* FROM t WHERE {' AND '.join(names)}", columns=names)
    assert (len(wide.outputs[0].sources), len(wide.outputs), len(wide.indirect)) == (3000, 3001, 3000)


def test_damaged_queries_never_raise():
    sql = """WITH c ( x ) AS ( SELECT a FROM t UNION ALL SELECT * FROM c ) SELECT t . * , SUM ( b )
        OVER ( ORDER BY 1 ) AS n , ? , :k , #P# , { fn f ( d + 1 DAYS ) } FROM s . t @ hq
        PIVOT ( MAX ( v ) FOR k IN ( 'a' ) ) JOIN TABLE ( f ( a ) ) u USING ( k ) , LATERAL
        ( VALUES ( 1 ) ) v WHERE a IN ( SELECT 1 ) GROUP BY 1 ORDER BY 2"""
    words = sql.split()
    chance = random.Random(7)
    for _ in range(1000):
        damaged = list(words)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(damaged) + 1)
            damaged[at : at + chance.randint(0, 12)] = chance.sample(words, chance.randint(0, 1))
        lineage = trace(" ".join(damaged), chance.choice(sorted(DIALECTS)))
        assert lineage.outputs or lineage.problems


def stored(column):
    return Value({Source(TableName(Name("hook")), Name(column)): None})


class Procedure(Environment):
    def variable(self, parts):
        name = ".".join(part.text for part in parts)
        return stored(name) if name in ("total", "rec.field", "@v", ":b") else None

    def relation(self, table):
        return Relation([Column(Name("held"), stored("temp"))]) if table.name.text == "#w" else None

    def function(self, parts, arguments):
        return arguments[1] if [part.text for part in parts] == ["dbo", "second"] else None

    def table_function(self, parts, arguments):
        return Relation([Column(Name("echo"), arguments[0])])


def test_a_caller_supplies_variables_relations_and_functions():
    sql = """SELECT total, rec.field, @v, :b, held, dbo.second(a, b), f.echo
        FROM t, #w CROSS APPLY dbo.repeated(c) f"""
    parsed = parse_query(sql, "tsql")
    tracer = Tracer(parsed.text, Procedure(lambda table: None))
    lineage = lineage_of(tracer, tracer.query(parsed.tree, Scope()))
    expected = "hook.total hook.rec.field hook.@v hook.:b hook.temp t.b t.c"
    assert [sources(output) for output in lineage.outputs] == [{name} for name in expected.split()]
    assert (tables(lineage), lineage.problems) == (["t"], ())


def test_names_and_facts_load_without_sqlglot():
    program = "import sys, lineage.sql; sys.exit('sqlglot' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
