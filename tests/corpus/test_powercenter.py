from xml.etree import ElementTree

import pytest

from catalog.assets import load_assets
from lineage.models import Edge
from lineage.vocabulary import Certainty, Kind, Level
from tests.support.skips import CORPUS

pytestmark = pytest.mark.corpus


def test_the_connected_target_columns_trace_with_nothing_assumed(catalog):
    folder = CORPUS / "powercenter/hhs"
    # Counted from the files, so that a target which the reader loses counts against it.
    connected = {
        (mapping.get("NAME"), it.get("TOINSTANCE"), it.get("TOFIELD").casefold())
        for file in folder.iterdir()
        for mapping in ElementTree.parse(file).iter("MAPPING")
        for it in mapping.iter("CONNECTOR")
        if it.get("TOINSTANCETYPE") == "Target Definition"
    }
    assert not catalog.ingest(folder).items.filter(outcome="refused").exists()
    edges = Edge.objects.at(catalog.revision).filter(kind__in=(Kind.DIRECT, Kind.ORIGIN))
    rows = list(
        edges.filter(levels__in=Level.STAGE.stored_as).values_list(
            "source", "target", "via", "step", "certainty"
        )
    )
    assets = load_assets({id for row in rows for id in row[:4] if id}, catalog.moment())
    feeding = {}
    for source, target, _, _, certainty in rows:
        feeding.setdefault(target, []).append((source, certainty))

    def is_traced(start):
        """Every way back ends at stored data or at a stage that makes the value up."""
        todo, ends = [start], 0
        for asset in todo:
            if assets[asset].type not in ("stage_column", "variable"):
                ends += 1
            elif asset not in feeding or any(it == Certainty.ASSUMED for _, it in feeding[asset]):
                return False
            else:
                todo += {source for source, _ in feeding[asset]} - set(todo)
        return ends > 0

    traced = {
        (assets[via].name, assets[step].name, assets[target].name.casefold())
        for source, target, via, step, certainty in rows
        if assets[target].type in ("column", "field") and certainty != Certainty.ASSUMED and is_traced(source)
    }
    assert len(connected) > 3000
    assert len(connected & traced) >= 0.98 * len(connected)
