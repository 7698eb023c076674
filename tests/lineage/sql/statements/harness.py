"""Runs statements through a session, and spells what it found."""

from lineage.sql.script_results import EdgeKind, FileName, Place, ScriptLineage
from lineage.sql.statements.session import Session

KNOWN = {"s": "a b c", "r": "k d", "t": "x y", "u": "x y z"}


class Catalog:
    def identify(self, table):
        return str(table).lower()

    def columns(self, table):
        known = KNOWN.get(self.identify(table))
        return known.split() if known else None


def trace(dialect, script):
    lineage = ScriptLineage()
    session = Session(dialect, Catalog(), None, lineage)
    line = 1
    for statement in script.split(";"):
        session.run(statement, line)
        line += statement.count("\n")
    session.finish()
    return lineage


def spell(place):
    if not isinstance(place, Place):
        return f":{place.name}"
    store = place.store
    name = f"{store.host}:{store.path}" if isinstance(store, FileName) else str(store)
    return (f"{name}.{place.column.text}" if place.column else name).lower()


def facts(lineage):
    """`a>b` is direct and `a~b` indirect; `?` is inferred and `!` assumed. A gap is its trouble."""
    arrows = {EdgeKind.DIRECT: ">", EdgeKind.INDIRECT: "~"}
    marks = {"exact": "", "inferred": "?", "assumed": "!"}
    return {str(gap.trouble) for gap in lineage.gaps} | {
        f"{spell(edge.source)}{arrows[edge.kind]}{spell(edge.target)}{marks[edge.certainty]}"
        for edge in lineage.edges
        if edge.kind in arrows
    }
