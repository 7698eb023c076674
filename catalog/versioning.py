"""Rows that carry the revision that added them and the one that removed them."""

from __future__ import annotations

from typing import Any, ClassVar, Self, TypeVar

from django.db import models

from catalog.bulk import Among

NEVER = 2**31 - 1
Row = TypeVar("Row", bound=models.Model)

models.Field.register_lookup(Among)
models.ForeignKey.register_lookup(Among)


class VersionedManager(models.Manager[Row]):
    def at(self, revision: int) -> models.QuerySet[Row]:
        return self.filter(added__lte=revision, removed__gt=revision)


class Versioned(models.Model):
    id = models.BigAutoField(primary_key=True)
    added = models.IntegerField()
    removed = models.IntegerField(db_default=NEVER)

    objects: ClassVar[VersionedManager[Self]] = VersionedManager()

    class Meta:
        abstract = True


def unchecked(indexed: bool = False) -> dict[str, Any]:
    """Options for a key that only the single writer fills: checking it would slow every import."""
    return {"on_delete": models.DO_NOTHING, "db_constraint": False, "db_index": indexed, "related_name": "+"}
