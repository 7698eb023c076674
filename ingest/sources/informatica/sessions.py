"""What a session says about its mapping: connections, files, and settings that replace the mapping's."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field

from ingest.analysis import Analysis
from ingest.sources.informatica.library import Element, Found, Library, name_of, settings_of, tag_of

# What bears on lineage, by name in lower case.
_KEPT = {
    *("sql query", "source filter", "user defined join", "pre sql", "post sql", "update override"),
    *("owner name", "source table name", "target table name", "table name prefix"),
    *("lookup table name", "lookup sql override", "lookup source filter", "connection information"),
    *("source filename", "source file directory", "source filetype", "input type"),
    *("output filename", "output file directory", "output type", "file name override"),
    *("lookup source filename", "lookup source file directory", "lookup source filetype"),
    *("stored procedure name", "$source connection value", "$target connection value"),
    *("treat source rows as", "parameter filename"),
}


def node_key(tag: str, name: str) -> str:
    """A source, a target and a transformation may share a name."""
    return f"{tag if tag in ('SOURCE', 'TARGET') else ''} {name}".casefold()


@dataclass
class Session:
    """One use of a session. The empty one stands in while a mapping has none."""

    name: str = ""
    folder: str = ""
    workflow: str = ""
    worklets: list[str] = field(default_factory=list)
    # The reusable objects that it stands in, outermost first, and then its own definition.
    within: list[str] = field(default_factory=list)
    is_enabled: bool = True
    workflow_file: str = ""
    settings: dict[str, str] = field(default_factory=dict)
    # The settings of each source, target and transformation, by `node_key`.
    nodes: dict[str, dict[str, str]] = field(default_factory=dict)
    # The workflow's variable that each of the mapping's is set from, before the session.
    assigned: dict[str, str] = field(default_factory=dict)
    # The mapping's variables that the workflow takes afterwards.
    passed_on: list[str] = field(default_factory=list)
    # The workflow's variables: their defaults, and those that tasks set.
    defaults: dict[str, str] = field(default_factory=dict)
    changing: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return ".".join(filter(None, (self.workflow, *self.worklets, self.name)))

    @property
    def parameter_file(self) -> str:
        return self.workflow_file or self.settings.get("parameter filename", "")

    @property
    def headings(self) -> list[str]:
        """The sections of a parameter file that apply to it, narrowest first."""
        if not self.name:
            return []
        scopes = [f"{self.folder}.WF:{self.workflow}"]
        for worklet in self.worklets:
            scopes.append(f"{scopes[-1]}.WT:{worklet}")
        own = [f"{scopes[-1]}.ST:{self.name}", f"{scopes[0]}.ST:{self.name}", f"{self.folder}.{self.name}"]
        return list(dict.fromkeys([*own, self.name, *reversed(scopes)]))

    def read(self, element: Element) -> None:
        """Takes the settings of a session, or those that a task lays over it."""
        self.settings |= _kept(element)
        for part in element.iterchildren("SESSTRANSFORMATIONINST", "SESSIONEXTENSION"):
            settings = _kept(part.find("PARTITION")) | _kept(part)
            if part.tag == "SESSIONEXTENSION":
                settings |= _extension(part)
            key = node_key(tag_of(part.get("TRANSFORMATIONTYPE", "")), part.get("SINSTANCENAME", ""))
            if settings:
                self.nodes.setdefault(key, {}).update(settings)
        for component in element.iterchildren("SESSIONCOMPONENT"):
            if component.get("TYPE", "").casefold() == "pre-session variable assignment":
                pairs = component.iter("VALUEPAIR")
                self.assigned |= {name_of(it).casefold(): it.get("VALUE", "") for it in pairs}
            elif component.get("TYPE", "").casefold().endswith("variable assignment"):
                self.passed_on += [it.get("VALUE", "").casefold() for it in component.iter("VALUEPAIR")]

    def publish(self, analysis: Analysis, library: Library, mapping: Found) -> None:
        analysis.publish(library.topic("sessions", mapping.place, mapping.key), asdict(self), is_lineage=True)


def sessions_of(library: Library) -> list[Session]:
    """A reusable session counts alone until something uses it, and a disabled one until another runs."""
    facts = library.context.ask(library.topic("sessions", library.place, library.key))
    sessions = sorted((Session(**fact) for fact in facts), key=lambda it: it.label)
    used = {name for session in sessions for name in session.within[1:]}
    sessions = [it for it in sessions if it.within[0] not in used] or sessions
    return [it for it in sessions if it.is_enabled] or sessions or [Session()]


def _kept(element: Element | None) -> dict[str, str]:
    return {name: value for name, value in settings_of(element).items() if name in _KEPT}


def _extension(extension: Element) -> dict[str, str]:
    settings = {"extension": name_of(extension)}
    for reference in extension.iterchildren("CONNECTIONREFERENCE"):
        if connection := reference.get("VARIABLE") or reference.get("CONNECTIONNAME"):
            return settings | {
                "connection": connection,
                "connection type": reference.get("CONNECTIONTYPE", ""),
                "database type": reference.get("CONNECTIONSUBTYPE", ""),
            }
    return settings
