"""Rows that keep their past. Imported ones are bounded by revisions, and those that people wrote by times."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar

from django.db import models

from catalog.bulk import Among

if TYPE_CHECKING:
    from catalog.models import Edit

NEVER = 2**31 - 1
END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)
# Only a query that repeats these can use their indexes, which a first import does not have to fill.
ADDED_LATER, REMOVED = models.Q(added__gt=1), models.Q(removed__lt=NEVER)
Row = TypeVar("Row", bound=models.Model)

models.Field.register_lookup(Among)
models.ForeignKey.register_lookup(Among)


class Moment(NamedTuple):
    """One state of the whole catalog, which never changes."""

    revision: int
    time: datetime


class VersionedManager(models.Manager[Row]):
    def at(self, when: Moment | int) -> models.QuerySet[Row]:
        revision = when.revision if isinstance(when, Moment) else when
        return self.filter(added__lte=revision, removed__gt=revision)

    def added_in(self, low: int, high: int) -> models.QuerySet[Row]:
        """By the revisions after `low`, up to `high`."""
        rows = self.filter(added__among=range(low + 1, high + 1))
        return rows.filter(ADDED_LATER) if low else rows

    def removed_in(self, low: int, high: int) -> models.QuerySet[Row]:
        return self.filter(REMOVED, removed__among=range(low + 1, high + 1))


class Versioned(models.Model):
    id = models.BigAutoField(primary_key=True)
    added = models.IntegerField()
    removed = models.IntegerField(db_default=NEVER)

    objects: ClassVar[VersionedManager[Self]] = VersionedManager()

    class Meta:
        abstract = True
        indexes = [
            models.Index(fields=["added"], name="%(class)s_added", condition=ADDED_LATER),
            models.Index(fields=["removed"], name="%(class)s_removed", condition=REMOVED),
        ]


class DatedManager(models.Manager[Row]):
    def at(self, moment: Moment) -> models.QuerySet[Row]:
        return self.filter(valid_from__lte=moment.time, valid_to__gt=moment.time)

    def standing(self) -> models.QuerySet[Row]:
        return self.filter(valid_to=END_OF_TIME)


class Dated(models.Model):
    """What a person wrote. It needs no revision, so it never waits for an import."""

    edit = models.ForeignKey("catalog.Edit", models.PROTECT, related_name="+")
    ended_by = models.ForeignKey("catalog.Edit", models.PROTECT, null=True, related_name="+")
    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField(default=END_OF_TIME)
    # After a merge or rename: the edit that first wrote it, and the ids of the rows that it stands for.
    first_edit = models.ForeignKey("catalog.Edit", models.PROTECT, null=True, related_name="+")
    origins = models.JSONField(null=True)

    # Its fields that hold an asset's id.
    asset_fields: ClassVar[tuple[str, ...]] = ()
    objects: ClassVar[DatedManager[Self]] = DatedManager()

    class Meta:
        abstract = True

    @property
    def written(self) -> Edit:
        return self.first_edit or self.edit


def unchecked(indexed: bool = False) -> dict[str, Any]:
    """Options for a key that only the single writer fills: checking it would slow every import."""
    return {"on_delete": models.DO_NOTHING, "db_constraint": False, "db_index": indexed, "related_name": "+"}
