"""The queries that load assets. They climb the tree in SQL, so that its depth costs no round trips."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from django.db import connection

from catalog.models import FIRST_CONCEPT
from catalog.versioning import Moment

Rows = list[tuple[Any, ...]]
# The ids in a JSON array, and in `line`. PostgreSQL is not told how many they are, or it might scan a table.
_AMONG = {
    "sqlite": {"ids": "IN (SELECT value FROM json_each(%(ids)s))", "line": "IN (SELECT id FROM line)"},
    "postgresql": {
        "ids": "= ANY(ARRAY(SELECT json_array_elements_text(%(ids)s::json)::bigint))",
        "line": "= ANY(ARRAY(SELECT id FROM line))",
    },
}
_LIVE = "added <= %(revision)s AND removed > %(revision)s"
_VALID = "valid_from <= %(time)s AND valid_to > %(time)s"
_ENTRIES = f"""
    SELECT asset_id, type, name, "virtual", attributes, asset.parent_id, holder_id
    FROM catalog_entry JOIN catalog_asset asset ON asset.id = asset_id WHERE {_LIVE} AND asset_id """
_LINES = f"""
    WITH RECURSIVE line(id, holder, its_type, its_name) AS (
        SELECT asset_id, holder_id, type, name FROM catalog_entry WHERE {_LIVE} AND asset_id {{ids}}
        UNION
        SELECT asset_id, holder_id, type, name FROM line JOIN catalog_entry ON asset_id = holder AND {_LIVE}
    )"""
_HEADINGS = f"""
    WITH RECURSIVE line(id) AS (
        SELECT subject FROM catalog_note WHERE subject {{ids}} AND field = 'name' AND {_VALID}
        UNION
        SELECT target FROM line JOIN catalog_note ON subject = line.id AND field = 'parent' AND {_VALID}
    )
    SELECT subject, (SELECT type FROM catalog_concept WHERE id = subject - {FIRST_CONCEPT}),
        field, text, target
    FROM catalog_note
    WHERE subject {{line}} AND field IN ('name', 'parent', 'description', 'status', 'kind') AND {_VALID}"""


def entry_rows(ids: Iterable[int], moment: Moment, climb: bool) -> Rows:
    """Id, type, name, whether it is virtual, attributes, parent and holder; with `climb`, of all above."""
    return _rows(_LINES + _ENTRIES + "{line}" if climb else _ENTRIES + "{ids}", _imported(ids), moment)


def outline_rows(ids: Iterable[int], moment: Moment) -> Rows:
    """Id, holder, type and name of the imported assets, and of all above them."""
    return _rows(_LINES + " SELECT * FROM line", _imported(ids), moment)


def heading_rows(ids: Iterable[int], moment: Moment) -> Rows:
    """Concept, type, field, text and target of the notes that name and place concepts, and all above them."""
    return _rows(_HEADINGS, [id for id in ids if id > FIRST_CONCEPT], moment)


def _imported(ids: Iterable[int]) -> list[int]:
    return [id for id in ids if id < FIRST_CONCEPT]


def _rows(sql: str, ids: list[int], moment: Moment) -> Rows:
    if not ids:
        return []
    time = connection.ops.adapt_datetimefield_value(moment.time)
    values: dict[str, Any] = {"ids": json.dumps(sorted(ids)), "revision": moment.revision, "time": time}
    with connection.cursor() as cursor:
        cursor.execute(sql.format(**_AMONG[connection.vendor]), values)
        return list(cursor.fetchall())
