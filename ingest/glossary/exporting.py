"""The glossary, and what people wrote on other assets, as a file that can be imported."""

from __future__ import annotations

from catalog.assets import AssetView, load_assets
from catalog.glossary.changes import values_of
from catalog.glossary.fields import CONCEPTS, CUSTOM, Field, Sort, fields_at
from catalog.models import Note
from catalog.versioning import Moment
from ingest.sources.glossary.rows import NAMED, Given, Reference, Row
from ingest.sources.glossary.writing import as_table, as_xml
from lineage import tabular

CONTENT_TYPES = {
    "csv": tabular.CONTENT_TYPES["csv"],
    "xml": "application/xml",
    "xlsx": tabular.CONTENT_TYPES["xlsx"],
}
ORDER = {type: place for place, type in enumerate(("category", *(it for it in CONCEPTS if it != "category")))}


def glossary_file(format: str, moment: Moment) -> bytes:
    fields = fields_at(moment)
    rows = glossary_rows(moment)
    if format == "xml":
        return as_xml(rows)
    lists = {_key(it): it.sort == Sort.LONG_TEXT for it in fields.values() if it.many}
    mixed = {_key(it) for it in fields.values() if len(it.targets) > 1 and not it.mutual}
    header, *body = as_table(rows, lists, mixed)
    if format == "xlsx":
        return tabular.as_xlsx([tabular.Sheet("Glossary", header, body)])
    # Reading takes away the apostrophe that guards a formula, so a real one needs a guard too.
    guarded = (["'" * cell.startswith("'") + cell for cell in cells] for cells in body)
    return tabular.as_csv([tabular.Sheet("Glossary", header, guarded, main=True)])


def glossary_rows(moment: Moment) -> list[Row]:
    """In an order that does not depend on ids. Comments stay behind, as a file cannot vouch for authors."""
    values, fields = values_of(Note.objects.at(moment).exclude(field="comments")), fields_at(moment)
    named = {it for (subject, _), its in values.items() for it in (subject, *its) if isinstance(it, int)}
    assets = load_assets(named, moment)
    rows: dict[int, Row] = {}
    for (id, name), its in sorted(
        values.items(), key=lambda it: _key(fields[it[0][1]]) if it[0][1] in fields else ""
    ):
        if not (asset := assets.get(id)) or not (field := fields.get(name)) or asset.type not in field.on:
            continue
        if id not in rows:
            rows[id] = Row(asset.type, asset.name, Reference("", tuple(asset.path[:-1])))
        if name == "rid":
            rows[id].rid = str(its[0])
        elif name not in ("name", "parent"):
            given: list[Given] = [it for it in its if isinstance(it, str)]
            if field.sort == Sort.ASSET:
                given = [
                    *sorted(_reference(assets[it]) for it in its if isinstance(it, int) and it in assets)
                ]
            rows[id].add(_key(field), given)
    kept = (row for row in rows.values() if row.values or row.type in CONCEPTS)
    return sorted(kept, key=lambda it: (ORDER.get(it.type, len(ORDER)), it.path, it.type))


def _key(field: Field) -> str:
    return NAMED + field.label if field.name.startswith(CUSTOM) else field.name


def _reference(asset: AssetView) -> Reference:
    kind = asset.attributes.get("kind", "") if asset.type == "steward" else ""
    return Reference(asset.type, tuple(asset.path), kind=kind)
