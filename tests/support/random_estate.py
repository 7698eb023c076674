"""A seeded random estate with cycles, and a plain search of it that shares no code with the walk."""

import heapq
import random
from collections import defaultdict
from itertools import product
from typing import NamedTuple

from catalog.moments import now
from lineage import links
from lineage.models import Edge
from lineage.vocabulary import Kind, Level
from tests.support.toy import toy

CERTAINTIES = ["exact", "declared", "inferred", "assumed"]
TABLES = [f"t{number}" for number in range(6)]
COLUMNS = [f"{table}.{name}" for table in TABLES for name in "xy"]


class Flow(NamedTuple):
    source: str
    sign: str  # as the toy reader spells it
    target: str
    certainty: int = 0
    # The job and its instance; none for a drawn link.
    maker: tuple[str, str] | None = None


def holder(name):
    return name.partition(".")[0]


def is_inner(name):
    return name.startswith("~")


def columns_of(table):
    return [column for column in COLUMNS if holder(column) == table]


class Estate:
    def __init__(self, catalog, seed):
        self.random = random.Random(seed)
        self.jobs = [f"j{number}" for number in range(self.random.randint(2, 4))]
        self.flows = []
        # (maker, column), with the constants.
        self.written = set()
        texts = {job: "; ".join(map(self._instance, product([job], self._instances()))) for job in self.jobs}
        catalog.ingest(toy(ddl="; ".join(f"columns {table} x y" for table in TABLES), **texts))
        self.ids = {name: catalog.asset(f"dw.{name}").id for name in (*TABLES, *COLUMNS)}
        self.ids |= {job: catalog.asset(job).id for job in self.jobs}
        self.edges = {edge for flow in self.flows if not is_inner(flow.source) for edge in self._closed(flow)}
        for _ in range(self.random.randrange(3)):
            self._mark_wrong()
        for _ in range(self.random.randrange(3)):
            self._draw(catalog)

    def _instances(self):
        return self.random.choice([["one"], ["one"], ["one", "two"]])

    def _instance(self, maker):
        pick, chance = self.random.choice, self.random.random
        inner = [f"~{maker[0]}{link}.{name}" for link in "ab"[: pick([0, 1, 2])] for name in "xy"]
        constants = [column for column in (*inner, pick(COLUMNS)) if chance() < 0.2]
        pairs = [(pick(COLUMNS[:: pick([1, 2])] + inner[:at] * 4), it) for at, it in enumerate(inner)]
        unexplained = [column for column in inner if chance() < 0.15]
        pairs = [pair for pair in pairs if pair[1] not in constants + unexplained]
        pairs += [(pick(inner or COLUMNS), pick(COLUMNS)) for _ in range(pick([1, 2, 3]))]
        pairs += [(pick(inner), pick(inner))] if inner and chance() < 0.3 else []
        pairs += [(pick(TABLES), pick(TABLES))] if chance() < 0.08 else []
        flows = [
            Flow(source, ">", target, pick([0, 0, 0, 2, 3]), maker) for source, target in dict.fromkeys(pairs)
        ]
        for _ in range(pick([0, 1, 2])):
            flows.append(Flow(pick(COLUMNS + inner), "?", holder(pick(pairs)[1]), 0, maker))
        # A reader says that rows pass wherever anything else does.
        boxes = {(holder(flow.source), holder(flow.target)) for flow in flows}
        flows += [Flow(one, ">>", other, 0, maker) for one, other in sorted(boxes) if one != other]
        self.flows += flows
        self.written.update((maker, it) for it in (*constants, *(target for _, target in pairs)))
        lines = [
            f"{it.source} {it.sign} {it.target} {CERTAINTIES[it.certainty] * (it.sign == '>')}"
            for it in flows
        ]
        return "; ".join(
            [
                f"instance {maker[1]}",
                *lines,
                *(f"origin {it} = 1" for it in constants),
                *(f"gap up {it}" for it in unexplained),
            ]
        )

    def _closed(self, first):
        """The edges between stored data that begin with this flow."""
        seen, todo = set(), [first]
        while todo:
            if (edge := todo.pop()) in seen:
                continue
            seen.add(edge)
            for flow in self.flows if is_inner(edge.target) else ():
                if (flow.source, flow.maker) == (edge.target, edge.maker):
                    sign = flow.sign if edge.sign == ">" else edge.sign
                    todo.append(Flow(first.source, sign, flow.target, max(edge[3], flow[3]), edge.maker))
        return {edge for edge in seen if not is_inner(edge.target)}

    def _mark_wrong(self):
        if not (candidates := sorted(edge for edge in self.edges if edge.sign != ">>")):
            return
        source, sign, target, _, (job, _) = self.random.choice(candidates)
        ends = {"source_id": self.ids[source], "target_id": self.ids[target], "via_id": self.ids[job]}
        stored = Edge.objects.filter(**ends, kind=KINDS[sign], levels__in=Level.DATA.stored_as)
        links.mark_wrong(stored.first().id, now(), "Data Office", "It is not so.")
        self.edges = {it for it in self.edges if (*it[:3], it.maker[0]) != (source, sign, target, job)}

    def _draw(self, catalog):
        source, target = self.random.sample(self.random.choice([COLUMNS, COLUMNS, COLUMNS + TABLES]), 2)
        sign = self.random.choice(">>?")
        target = holder(target) if sign == "?" else target
        if source != target:
            ends = (catalog.asset(f"dw.{name}") for name in (source, target))
            links.draw(*ends, KINDS[sign], "Data Office", "It is so.")
            self.edges.add(Flow(source, sign, target, CERTAINTIES.index("declared")))

    def steps(self, direction, indirect):
        """From each column, and each table standing for its rows: where next, by which edge."""
        steps = defaultdict(list)
        for edge in self.edges:
            if edge.sign == ">":
                sources, targets = ([it, *columns_of(it)] for it in (edge.source, edge.target))
            elif indirect:
                everything = columns_of(edge.target)
                own = [column for column in everything if (edge.maker, column) in self.written]
                sources, targets = [edge.source], [edge.target, *(own or everything)]
            else:
                continue
            for pair in product(sources, targets):
                near, far = pair if direction == "downstream" else pair[::-1]
                steps[near].append((far, edge))
        return steps


KINDS = {">": Kind.DIRECT, "?": Kind.INDIRECT}


def search(steps, starts):
    """All that one step or more leads to, with the kind, certainty and length of its best path."""
    best = {}
    for kind, certainty in product(("direct", "indirect"), range(len(CERTAINTIES))):
        seen, todo = set(), [(0, start) for start in sorted(starts)]
        while todo:
            distance, near = heapq.heappop(todo)
            for far, edge in steps.get(near, ()):
                if far not in seen and edge.certainty <= certainty and (edge.sign == ">" or kind != "direct"):
                    seen.add(far)
                    best.setdefault(far, (kind, CERTAINTIES[certainty], distance + 1))
                    heapq.heappush(todo, (distance + 1, far))
    return best
