"""Traces the stages of a mapping by their rules, with each mapplet expanded where it is used."""

from __future__ import annotations

from catalog.limits import DEEPEST_CONTAINER, MOST_CONTAINERS
from ingest.analysis import present
from ingest.sources.informatica.designs import field_attributes
from ingest.sources.informatica.graph import Graph, Node, Port
from ingest.sources.informatica.layout import places
from ingest.sources.informatica.library import Key
from ingest.sources.informatica.naming import is_file
from ingest.sources.informatica.tracing import CORRECT, Canvas, Run, Step
from ingest.sources.informatica.transformations import guess, rule_for
from lineage.vocabulary import Cause

ENTRY, EXIT = "Input Transformation", "Output Transformation"


class Expansion:
    def __init__(self, run: Run) -> None:
        self._run, self._analysis, self._expanded = run, run.analysis, 0

    def trace(self) -> None:
        run = self._run
        canvas = Canvas(run, Graph(run.library, run.library.own, run.ref), run.parameters)
        self._trace_canvas(canvas, (run.library.key,))

    def _trace_canvas(self, canvas: Canvas, within: tuple[Key, ...]) -> None:
        self._run.canvases.append(canvas)
        steps = [Step(canvas, node) for node in canvas.graph.nodes.values()]
        for step in steps:
            self._define_stage(step)
        for step in sorted(steps, key=lambda it: rule_for(it.node).turn):
            self._trace_step(step, within)
        for step in steps:
            if step.node.tag != "MAPPLET" or step.node.definition is None:
                step.pass_rows()
            self._define_links(step.node)
        nodes = [step.node for step in steps]
        links = [(node, link.reader) for node in nodes for link in node.outputs]
        for position, (node, place) in enumerate(places(nodes, links).items(), 1):
            self._analysis.define(node.ref, node.line, None, position=position, **place)
        for name, other, line in canvas.graph.loose:
            message = f"A connector names {name}, which is not in the mapping."
            ends = [link.ref for link in (*other.inputs, *other.outputs)] if other else []
            self._analysis.gap(
                Cause.MISSING_DEFINITION, name, message, CORRECT, self._run.ref, line, ends, ends
            )

    def _trace_step(self, step: Step, within: tuple[Key, ...]) -> None:
        node, is_store = step.node, step.node.tag in ("SOURCE", "TARGET")
        if node.definition is None:
            what = f"the {node.tag.lower()} {node.found.name} of the folder {node.found.place.folder}"
            cause = Cause.MISSING_CONTAINER if node.tag == "MAPPLET" else Cause.MISSING_DEFINITION
            report = (cause, node.found.name, f"{what} was not imported.", f"Import {what}.")
            if is_store:
                ends = [link.ref for link in (*node.inputs, *node.outputs)]
                step.gap(*report, ends, ends)
                rule_for(node).trace(step)
            else:
                guess(step, *report)
        elif node.tag == "MAPPLET":
            self._expand(step, within)
        elif node.type not in (ENTRY, EXIT):
            rule_for(node).trace(step)

    def _expand(self, step: Step, within: tuple[Key, ...]) -> None:
        node, outer = step.node, step.canvas
        assert node.definition is not None
        self._expanded += 1
        if node.found.key in within or len(within) > DEEPEST_CONTAINER or self._expanded > MOST_CONTAINERS:
            message = "the mapplet holds itself, or the mapping has too many mapplets."
            guess(step, Cause.OPAQUE_STEP, node.found.name, message, "Split the mapping.")
            step.pass_rows()
            return
        graph = Graph(self._run.library, node.found, node.ref, node.line)
        inner = Canvas(
            self._run, graph, outer.parameters.inside(node.definition), f"{outer.prefix}{node.name}."
        )
        self._trace_canvas(inner, (*within, node.found.key))
        fed = {_inner_port(graph, port, ENTRY): column for port, column in node.incoming.items()}
        if None in fed:
            step.gap(
                Cause.UNKNOWN_COLUMN,
                node.name,
                "the mapplet lacks a port that is fed.",
                CORRECT,
                step.links,
                [it.ref for it in node.inputs],
            )
        for entry in (Step(inner, it) for it in graph.nodes.values() if it.type == ENTRY):
            streams = dict.fromkeys(
                column.parent for end, column in fed.items() if end and end[0] is entry.node
            )
            for port, column in entry.outputs():
                if source := fed.get((entry.node, port)):
                    self._analysis.direct(source, column, entry.scope, node.line)
                else:
                    entry.made(column, "constant", "NULL")
            for stream in filter(None, streams):
                for link in entry.links:
                    self._analysis.rows(stream, link, entry.scope, node.line)
        for leaving in node.outputs:
            exits = {}
            for port, column in leaving.columns.items():
                if end := _inner_port(graph, port, EXIT):
                    exits[end[0]] = Step(inner, end[0])
                    exits[end[0]].copy([end[1]], column)
                else:
                    step.unknown(port.name, "a connector", [column])
            for exit in exits.values():
                for arriving in exit.node.inputs:
                    self._analysis.rows(arriving.ref, leaving.ref, exit.scope, node.line)

    def _define_stage(self, step: Step) -> None:
        node, library = step.node, self._run.library
        is_store = node.tag in ("SOURCE", "TARGET")
        kind = "file" if is_store and is_file(step) else rule_for(node).kind
        attributes = present(
            kind="container" if node.tag == "MAPPLET" or node.type in (ENTRY, EXIT) else kind,
            stage_type=node.type.removesuffix(" Procedure") if kind == "lookup" else node.type,
            description=node.instance.get("DESCRIPTION") or node.get("DESCRIPTION"),
            definitions=[library.asset(node.found).key] * is_store,
            mapplet=node.found.name * (node.tag == "MAPPLET"),
        )
        self._analysis.define(node.ref, node.line, **attributes)

    def _define_links(self, node: Node) -> None:
        order = {port: position for position, port in enumerate(node.ports.values(), 1)}
        for position, link in enumerate(node.outputs, 1):
            self._analysis.define(
                link.ref, link.line, position=position, kind=link.kind, to=link.reader.ref.key
            )
            for port, column in link.columns.items():
                attributes = {} if port.element is None else field_attributes(port.element)
                self._analysis.define(column, port.line, position=order[port], **attributes)


def _inner_port(graph: Graph, port: Port, type: str) -> tuple[Node, Port] | None:
    """What a port on a mapplet's outer face stands for."""
    named, key = graph.named(port.group), (port.get("REF_FIELD") or port.name).casefold()
    nodes = [named] if named else [it for it in graph.nodes.values() if it.type == type]
    found = [(node, node.ports[key]) for node in nodes if key in node.ports]
    return found[0] if len(found) == 1 else None
