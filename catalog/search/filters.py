"""Narrows a search in the database, so that a rare value is found among any number of matches."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connection
from django.db.models import BooleanField, Exists, OuterRef, QuerySet
from django.db.models.expressions import RawSQL

from catalog.models import Claim, Entry, Note
from catalog.versioning import Moment

# By facet: type names, source names, or ids of concepts. An asset must have one value of each facet.
Filters = Mapping[str, Sequence[Any]]
# The facets whose values are concepts, and the field of each.
CONCEPT_FACETS = {"steward": "stewards", "term": "terms", "label": "labels"}
FACETS = ("type", "source", *CONCEPT_FACETS)

_STEWARDS = """SELECT 1 FROM catalog_note note WHERE note.subject = line.id AND note.field = 'stewards'
    AND note.valid_from <= %s AND note.valid_to > %s"""
# Climbs from an entry to the nearest asset that has stewards.
_LOOKED_AFTER = f"""EXISTS (
    WITH RECURSIVE line(id) AS (
        SELECT catalog_entry.asset_id
        UNION ALL
        SELECT step.holder_id FROM line JOIN catalog_entry step ON step.asset_id = line.id
        WHERE step.added <= %s AND step.removed > %s AND NOT EXISTS ({_STEWARDS})
    )
    SELECT 1 FROM line WHERE EXISTS ({_STEWARDS} AND note.target IN (CHOSEN))
)"""


def entries_within(filters: Filters, moment: Moment) -> QuerySet[Entry]:
    entries = Entry.objects.at(moment)
    if types := filters.get("type"):
        entries = entries.filter(type__in=types)
    if sources := filters.get("source"):
        claims = Claim.objects.at(moment).filter(document__source__name__in=sources)
        entries = entries.filter(Exists(claims.filter(asset_id=OuterRef("asset_id"))))
    for facet in ("term", "label"):
        if concepts := filters.get(facet):
            notes = Note.objects.at(moment).filter(field=CONCEPT_FACETS[facet], target__in=concepts)
            entries = entries.filter(asset_id__in=notes.values("subject"))
    if stewards := filters.get("steward"):
        time = connection.ops.adapt_datetimefield_value(moment.time)
        sql = _LOOKED_AFTER.replace("CHOSEN", ", ".join(["%s"] * len(stewards)))
        values = [moment.revision] * 2 + [time] * 4 + list(stewards)
        entries = entries.filter(RawSQL(sql, values, BooleanField()))
    return entries
