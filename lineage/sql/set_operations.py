"""UNION, INTERSECT, EXCEPT and VALUES: relations made of several others."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlglot import exp

from lineage.sql.names import Name
from lineage.sql.references import find_column, whole_row
from lineage.sql.results import Cause, Role
from lineage.sql.scope import Scope
from lineage.sql.values import CONSTANT, UNKNOWN, Column, Relation, Star, Value, key_of, merge

if TYPE_CHECKING:
    from lineage.sql.tracer import Tracer


def first_arm(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.SetOperation):
        node = node.this
    return node


def trace_set_operation(tracer: "Tracer", node: exp.SetOperation, scope: Scope) -> Relation:
    # A loop, because a chain of UNIONs is a tree as deep as it is long.
    steps = [node]
    while isinstance(steps[-1].this, exp.SetOperation):
        steps.append(steps[-1].this)
    first = tracer.query(steps[-1].this, scope)
    slots = [[column] for column in first.columns]  # for each output, what each arm puts in it
    rows = [first.rows]
    subtracting = False
    for step in reversed(steps):
        arm = tracer.query(step.expression, scope)
        rows.append(arm.rows)
        # INTERSECT binds tighter, so in a EXCEPT b INTERSECT c, c is on the right of EXCEPT too.
        subtracting = isinstance(step, exp.Except) or (
            subtracting and isinstance(step, exp.Intersect) and tracer.facts.parser != "oracle"
        )
        if subtracting:
            for column in arm.columns:
                place = column.place or tracer.place(step.expression)
                rows.append(whole_row(tracer, [column], place.node).deciding(Role.FILTER, place))
        elif step.args.get("by_name"):
            _pair_by_name(slots, arm)
        else:
            _pair_by_position(tracer, slots, arm, step.expression)
        tracer.spend(len(slots))
    return Relation([_combined(slot) for slot in slots], merge(rows))


def trace_values(tracer: "Tracer", node: exp.Values, scope: Scope) -> Relation:
    slots: dict[int, list[Value]] = {}
    for row in node.expressions:
        for position, cell in enumerate(row.expressions if isinstance(row, exp.Tuple) else [row]):
            slots.setdefault(position, []).append(tracer.value(cell, scope))
    place = tracer.place(node)
    return Relation([Column(Name(f"column{at + 1}"), merge(v), place) for at, v in slots.items()])


def _pair_by_position(
    tracer: "Tracer", slots: list[list[Column | Star]], arm: Relation, node: exp.Expr
) -> None:
    columns = list(arm.columns)
    if [type(slot[0]) for slot in slots] == [type(column) for column in columns]:
        for slot, column in zip(slots, columns, strict=True):
            slot.append(column)
        return
    # Positions are known before the first star and after the last; between them, go by name.
    open_slots = list(slots)
    has_star = bool(arm.stars) or any(isinstance(slot[0], Star) for slot in slots)
    for end in (0, -1) if has_star else (0,):
        while open_slots and columns and Star not in (type(open_slots[end][0]), type(columns[end])):
            open_slots.pop(end).append(columns.pop(end))
    reason = "a * over a table of unknown definition" if has_star else "different numbers of columns"
    cause = Cause.UNDEFINED_TABLE if has_star else Cause.SYNTAX
    tracer.problem(f"The arms of a set operation cannot be paired: they have {reason}.", node, cause)
    rest = Relation(columns)
    for slot in open_slots:
        head = slot[0]
        if isinstance(head, Star):
            guesses = {key: found[0].value.doubted() for key, found in rest.by_name.items()}
            slot += [*rest.stars, Star(shared=UNKNOWN, guesses=guesses)]
        else:
            found = find_column(tracer, [rest], head.name) if head.name else None
            value = merge([found.value.doubted() if found else CONSTANT, UNKNOWN])
            slot.append(Column(head.name, value, tracer.place(node)))


def _pair_by_name(slots: list[list[Column | Star]], arm: Relation) -> None:
    heads = Relation([slot[0] for slot in slots])
    slot_of = {slot[0]: slot for slot in slots}
    for key, (head, *_) in heads.by_name.items():
        if head.name and key not in arm.by_name:
            slot_of[head] += [Column(head.name, v.doubted()) for v in arm.candidates(head.name)]
    for column in arm.columns:
        if isinstance(column, Star):
            if heads.stars:
                slot_of[heads.stars[0]].append(column)
            else:
                slots.append([column])
        elif column.name and (found := heads.by_name.get(key_of(column.name))):
            slot_of[found[0]].append(column)
        else:
            guesses = heads.candidates(column.name) if column.name else []
            slots.append([column, *(Column(column.name, v.doubted()) for v in guesses)])


def _combined(slot: Sequence[Column | Star]) -> Column | Star:
    head = slot[0]
    if len(slot) == 1:
        return head
    if isinstance(head, Column):
        columns = [column for column in slot if isinstance(column, Column)]
        branches = dict.fromkeys(b for column in columns for b in column.branches or [column])
        value = merge(column.value for column in columns)
        return Column(head.name, value, head.place, head.computed, tuple(branches))
    # That the other arms' tables use the same names in the same order is only a guess.
    stars = [star for star in slot if isinstance(star, Star)]
    tables = {table: False for star in stars for table in star.tables} | dict(head.tables)
    guesses: dict[str, Value] = {}
    for star in stars:
        for key, value in star.guesses.items():
            guesses[key] = merge([guesses.get(key, CONSTANT), value])
    return Star(tables, merge(star.shared for star in stars), guesses, head.hidden, head.place)
