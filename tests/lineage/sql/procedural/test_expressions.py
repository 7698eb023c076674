import pytest

from lineage.sql.script import trace_script
from lineage.sql.script_results import EdgeKind
from tests.lineage.sql.procedural.test_scripts import Catalog

WRITE = "INSERT INTO t (x) VALUES"
EACH = "BEGIN FOR e IN (SELECT a, b FROM s) LOOP"
DOUBLED = {
    "variable": ("oracle", f"{EACH}\nv := e.a * 2;\nw := v; {WRITE} (w); END LOOP; END;", "e.a * 2"),
    "last change": ("oracle", f"{EACH} v := e.a + 1;\nv := v * 2;\n{WRITE} (v); END LOOP; END;", "v * 2"),
    "the write's own": ("oracle", f"{EACH} v := e.a + 1;\n{WRITE} (v * 2); END LOOP; END;", "v * 2"),
    "one arm": (
        "oracle",
        f"{EACH} IF 1 = 1 THEN\nv := e.a * 2;\nELSE v := e.a; END IF; {WRITE} (v); END LOOP; END;",
        "e.a * 2",
    ),
    "later pass": ("oracle", f"DECLARE v INT; {EACH} {WRITE} (v);\nv := e.a * 2; END LOOP; END;", "e.a * 2"),
    "select into": ("oracle", f"BEGIN SELECT\na * 2\nINTO v FROM s; {WRITE} (v); END;", "a * 2"),
    "cursor": (
        "oracle",
        f"BEGIN FOR e IN (SELECT\na * 2 d\nFROM s) LOOP {WRITE} (e.d); END LOOP; END;",
        "a * 2",
    ),
    "field": (
        "oracle",
        f"DECLARE q t%ROWTYPE; {EACH}\nq.x := e.a * 2;\n{WRITE} (q.x); END LOOP; END;",
        "e.a * 2",
    ),
    "function": (
        "oracle",
        "CREATE FUNCTION f (n INT) RETURN INT IS BEGIN RETURN n * 2; END; "
        f"{EACH}\nv := f(e.a);\n{WRITE} (v); END LOOP; END;",
        "f(e.a)",
    ),
    "temporary table": (
        "tsql",
        f"DECLARE @v INT; SELECT\na * 2 d\nINTO #w FROM s; SELECT @v = d FROM #w; {WRITE} (@v)",
        "a * 2",
    ),
    "selected": ("tsql", "DECLARE @v INT; SELECT\n@v = a * 2\nFROM s; INSERT t (x) SELECT @v", "a * 2"),
    "colon": (
        "snowflake",
        f"DECLARE v INT; BEGIN SELECT\na * 2\nINTO :v FROM s; {WRITE} (:v); END;",
        "a * 2",
    ),
}


def shown(dialect, script):
    edges = trace_script(script, dialect, Catalog()).edges
    return [(e.expression, e.line) for e in edges if e.kind in (EdgeKind.DIRECT, EdgeKind.ORIGIN)]


@pytest.mark.parametrize(("dialect", "script", "expression"), DOUBLED.values(), ids=DOUBLED)
def test_an_edge_shows_the_last_expression_that_changed_its_value(dialect, script, expression):
    assert shown(dialect, script) == [(expression, 2)]


def test_a_value_that_variables_only_pass_on_is_a_copy():
    assert shown("tsql", f"DECLARE @v INT; SELECT @v = a FROM s;\n{WRITE} (@v)") == [("", 2)]
