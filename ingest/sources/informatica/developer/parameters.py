"""Spells the Developer tool's parameters as the tracer knows them: `$name` becomes `$$name`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from ingest.sources.informatica.developer.objects import Element, Objects, data_type, kind_of, text_of

# In SQL, a dollar sign that starts no parameter is escaped.
_USE = re.compile(r"\\\$|\$\{([\w.]+)\}|\$((?:sys\.)?[^\W\d]\w*)")
_VALUES = ("valueLiteral", "connectionName", "connectInfoValue", "expression", "sqlQuery")


def bindings_topic(mapping_key: str) -> str:
    return f"parameters that workflows set for {mapping_key}"


class Parameters:
    """A parameter that a workflow or a mapplet's user sets has no default that could be trusted."""

    def __init__(self, objects: Objects, set_by_workflows: Collection[str]) -> None:
        self._objects = objects
        self._all = [it for it in objects.by_id.values() if kind_of(it) == "UserDefinedParameter"]
        self._names = {text_of(it).casefold() for it in self._all}
        self._code = {text_of(it).casefold() for it in self._all if _is_code(it)}
        binders = (it for it in objects.by_id.values() if kind_of(it) == "ParameterTaskInput")
        bound = {objects.one(it, "parameter") for it in binders}
        self._bound = {it for it in self._all if it in bound or text_of(it) in set_by_workflows}

    def declared_for(self, mapping: Element) -> Iterator[dict[str, str]]:
        """Its own, and those of the reusable objects in the document."""
        for parameter in self._all:
            owner = next((it for it in parameter.iterancestors() if kind_of(it) == "Mapping"), mapping)
            if owner is mapping:
                default = None if parameter in self._bound else parameter.find("defaultValue")
                value = next(filter(None, (text_of(default, it) for it in _VALUES)), "")
                yield {
                    "NAME": f"$${text_of(parameter)}",
                    "DATATYPE": data_type(parameter, "typeinfo"),
                    "DEFAULTVALUE": value.removeprefix("stringIdentity:"),
                    "ISEXPRESSIONVARIABLE": "YES" if _is_code(parameter) else "NO",
                }

    def setting(self, element: Element | None, attribute: str) -> str:
        """A name or SQL."""
        return self._whole(element, attribute) or _USE.sub(self._in_setting, text_of(element, attribute))

    def expression(self, element: Element | None, attribute: str) -> str:
        """Only a parameter that holds code needs another spelling here."""
        text = _USE.sub(
            lambda it: "$" * ((it[2] or "").casefold() in self._code) + it[0], text_of(element, attribute)
        )
        return self._whole(element, attribute) or text

    def _whole(self, element: Element | None, attribute: str) -> str:
        """With a dot after its name, an attribute refers to the parameter that gives its value."""
        if not (reference := text_of(element, f"{attribute}.")):
            return ""
        parameter = self._objects.one(element, f"{attribute}.")
        name = re.sub(r"\W", "_", reference.rpartition(".")[2]) if parameter is None else text_of(parameter)
        return f"$${name}"

    def _in_setting(self, use: re.Match[str]) -> str:
        if not (name := use[1] or use[2]):
            return "$"
        is_in_word = use.start() > 0 and use.string[use.start() - 1].isalnum()
        return (
            use[0] if is_in_word and name.casefold() not in self._names else f"$${name.removeprefix('sys.')}"
        )


def _is_code(parameter: Element) -> bool:
    return kind_of(parameter.find("defaultValue")) == "ExpressionParameterValue"
