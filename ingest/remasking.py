"""Masks a secret that only a later document revealed to be one, wherever it was already stored."""

import json
from collections.abc import Iterable

from django.db.models import F, Value
from django.db.models.functions import Replace

from catalog.models import Claim, Content, Document, Entry
from catalog.search.index import forget
from catalog.versioning import NEVER
from ingest.analysis import LateSecret
from ingest.models import Fact
from ingest.secrets import MASK
from ingest.sources import READERS

QUOTING = ((Claim, "attributes"), (Entry, "attributes"), (Fact, "value"))
# A shorter value stands in SQL by chance, as often as not.
SHORTEST_IN_SQL = 4


def remask(document_id: int, secrets: list[LateSecret]) -> None:
    """The one change that reaches into past revisions."""
    for secret in secrets:
        for model, field in QUOTING:
            rows = model.objects.filter(**{f"{field}__contains": secret.json})
            rows.update(**{field: Replace(F(field), Value(secret.json), Value(secret.masked_json))})
    reader = READERS[Document.objects.get(id=document_id).reader]
    for content in Content.objects.filter(documentversion__document_id=document_id).distinct():
        masked = reader.mask_again(content.text, [secret.name for secret in secrets])
        content.compressed = Content.compress(masked)
        content.save(update_fields=["compressed"])


def forget_in_search(values: Iterable[str]) -> None:
    """A stage's SQL has its parameters put in, so its words may be those of a password."""
    for value in values:
        if len(value) >= SHORTEST_IN_SQL:
            forget(value)


def remask_past_sql(values: Iterable[str]) -> None:
    """The present SQL was made anew from the masked value."""
    for value in (value for value in values if len(value) >= SHORTEST_IN_SQL):
        for model in (Claim, Entry):
            past = model.objects.filter(type="stage", removed__lt=NEVER)
            quoting = past.filter(attributes__contains=json.dumps(value)[1:-1])
            for id, stored in list(quoting.values_list("id", "attributes")):
                attributes = json.loads(stored)
                for statement in attributes.get("sql", ()):
                    statement["text"] = statement["text"].replace(value, MASK)
                model.objects.filter(id=id).update(attributes=json.dumps(attributes, sort_keys=True))
