"""Says in a sentence what a report found. An empty report must say why it is empty."""

from typing import Any

from catalog.asset_types import Part
from catalog.assets import AssetView, load_in_order
from lineage.vocabulary import Direction, Verdict
from lineage.walk import Walk

SENTENCES = {
    Verdict.FOUND: ("{name} comes from {assets}.", "{name} goes to {assets}."),
    Verdict.GAP: ("Where {name} comes from is not known.", "Where {name} goes is not known."),
    Verdict.KNOWN_ORIGIN: ("{name} comes from no column: it is made by {origins}.",) * 2,
    Verdict.ONLY_INDIRECT: (
        "No value flows into {name}, but other data decides its rows.",
        "The values of {name} go no further, but it decides which rows arrive elsewhere.",
    ),
    Verdict.OTHER_BASIS: ("{name} has no lineage of the kind chosen, design or operational.",) * 2,
    Verdict.EXCLUDED: ("An admin took {name} out of lineage.",) * 2,
    Verdict.ONLY_READ: ("{name} is not stored anywhere else.",) * 2,
    Verdict.ORIGINAL_SOURCE: ("{name} is an original source: nothing in the catalog writes it.",) * 2,
    Verdict.FINAL_TARGET: ("{name} is a final target: nothing in the catalog takes it further.",) * 2,
    Verdict.CARRIES_NO_DATA: ("{name} describes data, and carries none itself.",) * 2,
}
MOST_NAMED = 3


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def judge(
    walk: Walk, start: AssetView, reached: int, origins: list[dict[str, Any]], gaps: int
) -> tuple[Verdict, str]:
    upstream = walk.graph.direction == Direction.UPSTREAM
    reasons = (
        (reached, Verdict.FOUND),
        (any("excluded" in it.attributes for it in (start, *start.ancestors)), Verdict.EXCLUDED),
        (gaps, Verdict.GAP),
        (walk.on_other_basis, Verdict.OTHER_BASIS),
        (origins, Verdict.KNOWN_ORIGIN),
        (walk.hidden, Verdict.ONLY_INDIRECT),
        (walk.readers, Verdict.ONLY_READ),
        (start.part == Part.DESIGN, Verdict.CARRIES_NO_DATA),
        (True, Verdict.ORIGINAL_SOURCE if upstream else Verdict.FINAL_TARGET),
    )
    verdict = next(verdict for holds, verdict in reasons if holds)
    makers = list(dict.fromkeys(origin["expression"] or origin["role"] for origin in origins))
    made_by = _some(makers, len(makers))
    sentence = SENTENCES[verdict][0 if upstream else 1]
    summary = sentence.format(name=start.name, assets=counted(reached, "asset"), origins=made_by)
    if walk.on_other_basis:
        summary += (
            f" Showing both design and runs would add {counted(len(walk.on_other_basis), 'edge')} or more."
        )
    if walk.readers:
        readers = load_in_order(sorted(walk.readers)[:MOST_NAMED], walk.graph.revision)
        summary += f" Read with nothing stored by: {_some([it.name for it in readers], len(walk.readers))}."
    if gaps:
        summary += f" The way passes {counted(gaps, 'gap')}, so there may be more." if reached else ""
    return verdict, summary


def _some(names: list[str], total: int) -> str:
    return ", ".join(names[:MOST_NAMED]) + f" and {total - MOST_NAMED:,} more" * (total > MOST_NAMED)
