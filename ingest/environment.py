"""Values that any process of a source can use. Those of the source `default` apply to all."""

from ingest.analysis import Analysis
from ingest.documents import DEFAULT_SOURCE, Context


def publish_value(analysis: Analysis, source: str, name: str, value: str, origin: str) -> None:
    analysis.publish(_topic(name, source), {"value": value, "origin": origin})


def environment_value(context: Context, source: str, name: str) -> str | None:
    """None if nothing gives one, or if files disagree: a guess between them could be a wrong edge."""
    facts = context.ask(_topic(name, source)) or context.ask(_topic(name, DEFAULT_SOURCE))
    values = {fact["value"] for fact in facts}
    return values.pop() if len(values) == 1 else None


def _topic(name: str, source: str) -> str:
    return f"value of {name.removeprefix('$')} in {source}".casefold()
