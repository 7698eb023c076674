"""The objects of an export. They are typed by `xsi:type` or their tag, and name each other by `imx:id`."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import unquote_plus

from lxml import etree

NAMESPACE = "http://com.informatica.imx"
ID, IDREF = f"{{{NAMESPACE}}}id", f"{{{NAMESPACE}}}idref"
TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"

Element = etree._Element


def kind_of(element: Element | None) -> str:
    """Without its prefix, which differs from one export to the next."""
    if element is None:
        return ""
    return (element.get(TYPE) or str(element.tag)).rpartition("}")[2].rpartition(":")[2]


def text_of(element: Element | None, attribute: str = "name") -> str:
    return "" if element is None else unquote_plus(element.get(attribute, "")).replace("\0", "").strip()


def is_set(element: Element, attribute: str) -> bool:
    return element.get(attribute) == "true"


def members(element: Element, *kinds: str) -> Iterator[Element]:
    """Whatever stands below it, at any depth, whose kind ends in one of these."""
    return (it for it in element.iterdescendants() if kind_of(it).endswith(kinds))


def description(element: Element) -> str:
    return "\n\n".join(filter(None, (text_of(it, "body") for it in element.iterfind("annotations/*"))))


def data_type(element: Element, attribute: str = "type") -> str:
    name = text_of(element, attribute).partition("typesystem/")[2].partition("(")[0]
    size = ",".join(filter(None, (element.get("precision"), element.get("scale"))))
    is_sized = any(it in name for it in ("char", "string", "decimal", "number", "numeric"))
    return f"{name}({size})" if size and is_sized else name


class Objects:
    def __init__(self, root: Element) -> None:
        self.by_id = {identifier: it for it in root.iter() if (identifier := it.get(ID))}

    def all(self, element: Element | None, attribute: str) -> list[Element]:
        """What the attribute names, as far as the export holds it."""
        named = "" if element is None else element.get(attribute, "")
        return [self.by_id[it] for it in named.split() if it in self.by_id]

    def one(self, element: Element | None, attribute: str) -> Element | None:
        return next(iter(self.all(element, attribute)), None)
