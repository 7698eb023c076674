"""The clauses that reshape a table: PIVOT, UNPIVOT and MATCH_RECOGNIZE."""

from itertools import cycle
from typing import TYPE_CHECKING

from sqlglot import exp

from lineage.sql.names import Name
from lineage.sql.references import name_of, resolve, whole_row
from lineage.sql.results import Role
from lineage.sql.scope import Scope
from lineage.sql.values import CONSTANT, Column, Relation, Star, merge

if TYPE_CHECKING:
    from lineage.sql.tracer import Tracer


def pivot(tracer: "Tracer", node: exp.Pivot, scope: Scope) -> Relation:
    """Reshape the scope's relations. A new column is in effect SUM(CASE WHEN key = … END)."""
    source = Relation([column for relation in scope.relations for column in relation.columns])
    if node.args.get("unpivot"):
        return _unpivot(tracer, node, source, scope)
    keys = [field.this for field in node.fields]
    key = merge(tracer.value(key, scope) for key in keys)
    values = [merge([tracer.value(total, scope), key]) for total in node.expressions]
    used = [c.name.upper() for e in [*node.expressions, *keys] for c in e.find_all(exp.Column)]
    kept = source.without(used)
    if group := node.args.get("group"):
        kept = [Column(Name(key.name), tracer.value(key, scope)) for key in group.expressions]
    place = tracer.place(node)
    rows = whole_row(tracer, kept, node).deciding(Role.GROUP, place)
    names = node.args.get("columns")
    if not names or any(field.find(exp.Select) for field in node.fields):
        return Relation([*kept, Star(shared=merge(values))], rows)  # IN (ANY), IN (SELECT …)
    # sqlglot lists the new names with the aggregates varying fastest.
    added = [Column(name_of(name), value, place, computed=True) for name, value in zip(names, cycle(values))]
    if tracer.facts.parser == "oracle":
        added = _with_quotes(added, node.fields[0].expressions, len(values))
    return Relation([*kept, *added], rows)


def _with_quotes(columns: list[Column], keys: list[exp.Expr], per_key: int) -> list[Column]:
    """Oracle keeps the quotes of a string with no alias in its column's name: "'Q1'_TOTAL"."""
    named = []
    for column, key in zip(columns, (key for key in keys for _ in range(per_key)), strict=False):
        name = column.name
        if name and key.is_string:
            name = Name(key.sql() + name.text.removeprefix(key.name), quoted=True)
        named.append(column.renamed(name))
    return named


def _members(node: exp.Expr) -> list[exp.Expr]:
    node = node.unalias().unnest()
    return list(node.expressions) if isinstance(node, exp.Tuple) else [node]


def _unpivot(tracer: "Tracer", node: exp.Pivot, source: Relation, scope: Scope) -> Relation:
    groups = [_members(group) for field in node.fields for group in field.expressions]
    place = tracer.place(node)
    measures = []
    for position, name in enumerate(name for names in node.expressions for name in _members(names)):
        inputs = [tracer.value(group[position], scope) for group in groups if position < len(group)]
        measures.append(Column(name_of(name), merge(inputs), place, computed=True))
    labels = [
        Column(name_of(name), CONSTANT, place, computed=True)
        for field in node.fields
        for name in _members(field.this)
    ]
    kept = source.without(column.name.upper() for group in groups for column in group)
    added = measures + labels if node.args.get("value_columns_first") else labels + measures
    return Relation([*kept, *added])


def match_recognize(tracer: "Tracer", node: exp.MatchRecognize, scope: Scope) -> Relation:
    source = Relation([column for relation in scope.relations for column in relation.columns])
    # Each variable of the pattern names some of the source's rows.
    inner = Scope(scope.outer, relations=[source])
    for variable in {column.table for column in node.find_all(exp.Column) if column.table}:
        inner.name([Name(variable)], source)
    partition = node.args.get("partition_by") or []
    order = node.args["order"].expressions if node.args.get("order") else []
    rows = [tracer.deciding(key, Role.WINDOW, inner) for key in [*partition, *order]]
    rows += [tracer.deciding(rule, Role.FILTER, inner) for rule in node.args.get("define") or ()]
    measures = [
        Column(Name(m.this.alias), tracer.value(m, inner), tracer.place(m), computed=True)
        for m in node.args.get("measures") or ()
    ]
    if node.text("rows").startswith("ALL"):
        return Relation([*source.columns, *measures], merge(rows))
    keys = [resolve(tracer, key.parts, inner) for key in partition if isinstance(key, exp.Column)]
    return Relation([*keys, *measures], merge(rows))
