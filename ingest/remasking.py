"""Masks a secret that only a later document revealed to be one, wherever it was already stored."""

from django.db.models import F, Value
from django.db.models.functions import Replace

from catalog.models import Claim, Content, Document, Entry
from catalog.search.index import reindex
from ingest.analysis import LateSecret
from ingest.models import Fact
from ingest.sources import READERS

QUOTING = ((Claim, "attributes"), (Entry, "attributes"), (Fact, "value"))


def remask(document_id: int, secrets: list[LateSecret]) -> None:
    """The one change that reaches into past revisions."""
    for secret in secrets:
        exposed = dict(Entry.objects.filter(attributes__contains=secret.json).values_list("id", "attributes"))
        for model, field in QUOTING:
            rows = model.objects.filter(**{f"{field}__contains": secret.json})
            rows.update(**{field: Replace(F(field), Value(secret.json), Value(secret.masked_json))})
        reindex(exposed)
    reader = READERS[Document.objects.get(id=document_id).reader]
    for content in Content.objects.filter(documentversion__document_id=document_id).distinct():
        masked = reader.mask_again(content.text, [secret.name for secret in secrets])
        content.compressed = Content.compress(masked)
        content.save(update_fields=["compressed"])
