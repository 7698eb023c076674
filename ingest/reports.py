"""What imports did, for the API and the command line."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Q

from catalog.assets import load_assets
from catalog.versioning import Moment
from ingest.models import Import, Item, Outcome

NOT_UNDERSTOOD = "not_understood"
HAS_GAPS = ~Q(gaps=[])
MOST_FILE_NAMES = 5
PLAIN_FIELDS = "id status phase progress error author source dry_run created finished revision"


def describe_imports(requests: Sequence[Import]) -> list[dict[str, Any]]:
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    by_outcome = Item.objects.filter(parent__in=requests).values_list("parent_id", "outcome")
    for request, outcome, count, with_gaps in by_outcome.annotate(
        all=Count("id"), gappy=Count("id", filter=HAS_GAPS)
    ):
        counts[request].update({outcome: count, NOT_UNDERSTOOD: with_gaps})
    return [
        {
            **{name: getattr(request, name) for name in PLAIN_FIELDS.split()},
            "file_count": len(request.file_names),
            "file_names": request.file_names[:MOST_FILE_NAMES],
            "counts": {name: counts[request.id][name] for name in (*Outcome.values, NOT_UNDERSTOOD)},
        }
        for request in requests
    ]


def describe_items(items: Sequence[Item], moment: Moment) -> list[dict[str, Any]]:
    subjects = {item.id: item.document.subject_id if item.document else item.subject for item in items}
    assets = load_assets(subjects.values(), moment)
    return [
        {
            **{
                name: getattr(item, name)
                for name in ("id", "outcome", "file", "line", "name", "message", "gaps")
            },
            "kind": item.document.kind if item.document else item.kind,
            "asset": asset.as_json() if (asset := assets.get(subjects.get(item.id) or 0)) else None,
        }
        for item in items
    ]
