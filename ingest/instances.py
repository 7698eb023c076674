"""Joins the analyses of a job that is traced once for each way in which it runs."""

from collections.abc import Hashable

from ingest.analysis import Analysis, Flow

# Attributes that list what a stage or job does, to which each instance may add.
_LISTS = ("properties", "sql", "commands")


def edge_of(flow: Flow) -> Hashable:
    return flow.source, flow.target, flow.kind, flow.role, flow.scope.step


def absorb(whole: Analysis, part: Analysis) -> None:
    """Takes over all but the edges."""
    for ref, claim in part.claims.items():
        kept = whole.claims.setdefault(ref, claim)
        if claim.standing > kept.standing:
            kept.ref, kept.standing, kept.line = claim.ref, claim.standing, claim.line
        for name, value in claim.attributes.items():
            listed = kept.attributes.setdefault(name, value)
            if name in _LISTS and listed is not value:
                listed += [entry for entry in value if entry not in listed]
    whole.gaps += part.gaps
    whole.facts |= part.facts
    whole.redirects |= part.redirects
