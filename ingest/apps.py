from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_save


class IngestConfig(AppConfig):
    name = "ingest"

    def ready(self) -> None:
        post_save.connect(_link_after_review, sender="catalog.Draft")


def _link_after_review(instance: Any, **_: Any) -> None:
    """Assets may have arrived while the draft that awaits them was open."""
    # Models cannot be imported before the apps are loaded.
    from catalog.glossary.fields import AWAITED
    from catalog.models import Revision
    from ingest.glossary.awaiting import link_awaited

    if instance.edit_id and instance.changes.filter(field=AWAITED).exists():
        link_awaited(Revision.current().id)
