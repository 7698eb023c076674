"""The ports of a mapping's instances, with dynamic ports expanded, and the links between them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ingest.sources.informatica.developer.objects import Element, Objects, is_set, kind_of, members, text_of

_PORTS = ("TransformationFieldPort", "NestedPort", "FieldMapPort", "GroupPort")


class Pin(NamedTuple):
    """One column of an instance: a field, a feature of the field's row, or what a dynamic field generates."""

    instance: Element
    group: Element
    field: Element
    name: str
    feature: Element | None = None

    @property
    def is_input(self) -> bool:
        return is_set(self.field, "input")

    @property
    def is_output(self) -> bool:
        return is_set(self.field, "output")

    @property
    def element(self) -> Element:
        return self.field if self.feature is None else self.feature


def is_dynamic(field: Element) -> bool:
    return "DynamicTypeSeed" in field.get("type", "")


def fields_of(transformation: Element | None) -> Iterator[tuple[Element, Element]]:
    """Each with its group."""
    for group in () if transformation is None else members(transformation, "Interface"):
        yield from ((group, it) for it in group.iterfind("*/*") if kind_of(it).endswith("Field"))


class Wiring:
    """What cannot be followed is among the `doubts` of the instance that it reaches."""

    def __init__(self, objects: Objects, mapping: Element) -> None:
        self._objects, self._mapping = objects, mapping
        self.instances = mapping.findall("instances/*")
        self.links: list[tuple[Pin, Pin]] = []
        # A message, and the instance whose rows arrive in an unknown way, if any.
        self.doubts: dict[Element, list[tuple[str, Element | None]]] = defaultdict(list)
        # Those whose names rest on a guess at where an affix goes.
        self.renamed: list[Pin] = []
        self._owners = {port: it for it in self.instances for port in members(it, *_PORTS)}
        self._feeders: dict[Element, dict[Element, None]] = defaultdict(dict)
        for port in self._owners:
            self._feeders[port].update(dict.fromkeys(objects.all(port, "fromPort")))
            for fed in objects.all(port, "toPorts"):
                self._feeders[fed][port] = None
        self._pins: dict[Element, list[Pin]] = {}
        for instance in self.instances:
            self.pins(instance)
            self._report_run_time_links(instance)
        for port in self._owners:
            self._link(port)

    def doubt(self, instance: Element, message: str, writer: Element | None = None) -> None:
        if (message, writer) not in self.doubts[instance]:
            self.doubts[instance].append((message, writer))

    def pins(self, instance: Element) -> list[Pin]:
        if instance not in self._pins:
            # A circle of dynamic ports ends here.
            self._pins[instance] = []
            fields = list(fields_of(self._objects.one(instance, "transformation")))
            own = {field: list(self._expanded(instance, group, field)) for group, field in fields}
            # The output groups of a Router, Union or Joiner repeat the dynamic ports of its inputs.
            for group, field in fields:
                if is_dynamic(field) and not is_set(field, "input") and not field.get("expression"):
                    twins = (it for other in own if text_of(other) == text_of(field) for it in own[other])
                    names = dict.fromkeys(it.name for it in twins if it.is_input)
                    own[field] = [Pin(instance, group, field, name) for name in names]
            self._pins[instance] = [pin for its in own.values() for pin in its]
        return self._pins[instance]

    def named_by(self, instance: Element, reference: Element) -> list[Pin]:
        """What a port, or a key's reference to a field, stands for."""
        one, pins = self._objects.one, self.pins(instance)
        if kind_of(reference) == "GroupPort":
            return [it for it in pins if it.group is one(reference, "dataInterface") and it.is_output]
        if (feature := one(reference, "structuralFeature")) is not None:
            return [it for it in pins if it.feature is feature]
        reference = next(reference.iterchildren("generatedFieldRef"), reference)
        field, name = one(reference, "transformationField"), text_of(reference, "fieldName").casefold()
        return [it for it in pins if it.field is field and name in ("", it.name.casefold())]

    def _expanded(self, instance: Element, group: Element, field: Element) -> Iterator[Pin]:
        if is_dynamic(field):
            yield from self._generated(instance, group, field)
        elif (row := self._objects.one(field, "type")) is not None and _is_row_of_store(field):
            yield from (Pin(instance, group, field, text_of(it), it) for it in row.iterfind("features/*"))
        else:
            yield Pin(instance, group, field, text_of(field))

    def _generated(self, instance: Element, group: Element, field: Element) -> Iterator[Pin]:
        """Rules only leave ports out, so one that is used by name has passed them."""
        feeders = [
            feeder
            for port in instance.iterfind("ports/*")
            if self._objects.one(port, "transformationField") is field
            for feeder in self._feeders[port]
            if feeder in self._owners
        ]
        arriving = [pin for it in feeders for pin in self.named_by(self._owners[it], it)]
        affixes = self._affixes(field, [it.name for it in arriving])
        for feeder in feeders if affixes is None or not arriving else ():
            message = f"the names that the dynamic port {text_of(field)} generates are not known."
            self.doubt(instance, message, self._owners[feeder])
        for source in () if affixes is None else arriving:
            pin = Pin(instance, group, field, source.name.join(affixes or ()))
            self.links.append((source, pin))
            self.renamed += [pin] * (pin.name != source.name)
            yield pin

    def _affixes(self, field: Element, names: list[str]) -> tuple[str, str] | None:
        """A prefix and a suffix. Which of the two an affix is shows in the names that the mapping uses."""
        config = next(field.iterchildren("typeConfig"), field)
        options = list(members(config, "RenameOption"))
        if is_set(config, "restoreSourcePortNames") or len(options) > 1:
            return None
        if not options:
            return None if is_set(config, "rename") else ("", "")
        affix = text_of(options[0], "affix") if kind_of(options[0]) == "AffixRenameOption" else ""
        fitting = [
            it
            for it in ((affix, ""), ("", affix))
            if any(name.join(it).casefold() in self._words for name in names)
        ]
        return fitting[0] if affix and len(fitting) == 1 else None

    @cached_property
    def _words(self) -> set[str]:
        texts = (
            text_of(element, name)
            for element in self._mapping.iter()
            for name in map(str, element.attrib)
            if name in ("fieldName", "expression") or name.endswith("Condition")
        )
        return set(re.findall(r"\w+", " ".join(texts).casefold()))

    def _link(self, port: Element) -> None:
        reader, field = self._owners[port], self._objects.one(port, "transformationField")
        if field is not None and is_dynamic(field):
            return
        if port.get("fromPort") and not self._feeders[port]:
            self.doubt(reader, "a link comes from a port that is not in the export.")
        for feeder in self._feeders[port]:
            writer = self._owners.get(feeder)
            sources = [] if writer is None else self.named_by(writer, feeder)
            targets = self.named_by(reader, port)
            if len(sources) == len(targets) == 1:
                self.links.append((sources[0], targets[0]))
            else:
                self.doubt(reader, "the columns of a link that reaches it are not known.", writer)

    def _report_run_time_links(self, instance: Element) -> None:
        for linkage in members(instance, "FieldMapLinkage"):
            if (reader := self._objects.one(linkage, "toInstance")) in self.instances and reader is not None:
                self.doubt(reader, "some of its ports are linked as the mapping runs.", instance)


def _is_row_of_store(field: Element) -> bool:
    """Elsewhere, a complex type is one value."""
    is_passed = is_set(field, "input") and is_set(field, "output")
    return kind_of(field).startswith(("Source", "Target", "Lookup")) and not is_passed
