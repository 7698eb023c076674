"""Chains of agents: a sink that sends to a host and port meets the source that listens there."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import NamedTuple

from catalog.refs import Ref
from ingest.documents import DEFAULT_SOURCE
from ingest.sources.flume.ends import End, Stores, agent_named
from lineage.vocabulary import Cause, Certainty

LOOPBACK = ("localhost", "127.0.0.1", "::1")
EVERY_ADDRESS = ("", "0.0.0.0", "::")


class Listener(NamedTuple):
    source: str
    file: str
    agent: str
    bind: str

    @property
    def ref(self) -> Ref:
        return agent_named(self.source, self.file, self.agent)


def _port_name(end: End, port: str) -> str:
    return f"{end.component.type} port {port}".strip()


def listen(end: End) -> Stores:
    bind, stores = end.value("bind", "host").value.lower(), {}
    for port in end.value("port", "ports").value.split() or [""]:
        name = _port_name(end, port)
        end.analysis.publish(f"Flume {name}", Listener(end.resolver.source, end.file, end.agent.name, bind))
        stores[end.endpoint(name, "port")] = Certainty.EXACT
    return stores


def send(end: End) -> Stores:
    (host, line), port = end.value("hostname"), end.value("port").value
    if not (host and port):
        return end.lacks("port" if host else "hostname")
    name, address = _port_name(end, port), f"{host}:{port}"
    everyone = [Listener(*it) for it in end.resolver.context.ask(f"Flume {name}")]
    if chosen := end.mapped(address).casefold():
        listeners = [it for it in everyone if chosen in (it.agent.casefold(), it.file.casefold())]
        certainty = Certainty.EXACT
    else:
        listeners, certainty = _reachable(end, host.lower(), everyone)
    listeners = _nearest(end, listeners)
    ports = [it.ref.child("endpoint", name, name) for it in listeners]
    if not ports:
        outside = end.analysis.mention(Ref("host", host).child("endpoint", name, name), line, kind="port")
        message = f"No imported agent listens at {address}, where {end.agent.name} sends its events."
        fix = "Import the configuration of the agent that listens there."
        end.analysis.gap(Cause.MISSING_JOB, address, message, fix, end.agent, line, (), [outside], end.stage)
        return {outside: Certainty.EXACT}
    if len(ports) > 1 or certainty == Certainty.ASSUMED:
        message = (
            f"sends to {address}, which may be {' or '.join(f'{it.agent} in {it.file}' for it in listeners)}."
        )
        fix = f"Map {address} to the name of the agent that listens there, or of its file."
        end.gap(Cause.UNMAPPED_CONNECTION, address, message, fix, *ports)
        certainty = Certainty.ASSUMED
    return dict.fromkeys(ports, certainty)


def _reachable(end: End, host: str, everyone: list[Listener]) -> tuple[list[Listener], Certainty]:
    """The first rule that finds any, best first. An agent does not send to itself on another machine."""
    is_local = host in (*LOOPBACK, *EVERY_ADDRESS)
    own = end.resolver.source.casefold()
    others = [it for it in everyone if is_local or it.ref != end.agent]
    # Test and production, imported as two sources, stay apart unless an address joins them.
    near = [it for it in others if it.source.casefold() in (own, DEFAULT_SOURCE) or own == DEFAULT_SOURCE]
    named = [it for it in others if it.bind not in (*LOOPBACK, *EVERY_ADDRESS)]
    rules = (
        ([it for it in named if it.bind == host], Certainty.EXACT),
        (
            [it for it in named if _is_short_for(it.bind, host) or _is_short_for(host, it.bind)],
            Certainty.INFERRED,
        ),
        (
            [it for it in near if it.bind in EVERY_ADDRESS or (is_local and it.bind in LOOPBACK)],
            Certainty.INFERRED,
        ),
        # A name and an address may be one machine.
        (
            [it for it in named if it in near and not is_local and _is_address(it.bind) != _is_address(host)],
            Certainty.ASSUMED,
        ),
    )
    return next((rule for rule in rules if rule[0]), ([], Certainty.EXACT))


def _nearest(end: End, listeners: list[Listener]) -> list[Listener]:
    """Other agents before itself; then those of its own source, and of its own folder."""

    def distance(it: Listener) -> tuple[bool, ...]:
        in_other_folder = PurePosixPath(it.file).parent != PurePosixPath(end.file).parent
        return it.ref == end.agent, it.source != end.resolver.source, in_other_folder

    least = min(map(distance, listeners), default=())
    return list({it.ref: it for it in listeners if distance(it) == least}.values())


def _is_address(host: str) -> bool:
    return host.replace(".", "").isdigit() or ":" in host


def _is_short_for(short: str, full: str) -> bool:
    return not _is_address(full) and full.startswith(f"{short}.")
