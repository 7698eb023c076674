"""On random estates, every way of asking gives what a plain search gives. `SEEDS=100` tries more."""

import csv
import io
import os
from itertools import product

import pytest

from lineage.picture import Framing, Picture
from lineage.report import Parts
from lineage.sheets import lineage_sheets
from lineage.tabular import as_file
from tests.support.catalog import short
from tests.support.random_estate import COLUMNS, TABLES, Estate, columns_of, is_inner, search

DIRECTIONS, LEVELS = ("upstream", "downstream"), ("data", "stage")
WAYS = list(product(DIRECTIONS, (False, True)))


@pytest.fixture(params=range(int(os.environ.get("SEEDS", 6))))
def estate(request, catalog, toy_reader):
    return Estate(catalog, request.param)


def grades(rows, *names):
    return {it: tuple(row[name] for name in names) for it, row in rows.items() if it in COLUMNS}


def of_columns(found):
    return {name: grade for name, grade in found.items() if name in COLUMNS}


def drawn(reply):
    """Its edges, less those that only carry rows or make constants."""
    assets = {asset["id"]: short(asset).removeprefix("dw.") for asset in reply["assets"]}
    edges = (edge for edge in reply["edges"] if edge["kind"] in ("direct", "indirect"))
    return {(assets[it["source"]], it["kind"], assets[it["target"]], assets.get(it["via"])) for it in edges}


def test_lists_at_both_levels_agree_with_a_plain_search(catalog, estate):
    for direction, indirect in WAYS:
        steps = estate.steps(direction, indirect)
        for start in estate.random.sample(COLUMNS, 4) + estate.random.sample(TABLES, 1):
            case = start, direction, indirect
            expected = of_columns(search(steps, [start, *columns_of(start)]))
            data, stage = (
                catalog.reached(f"dw.{start}", direction, indirect=indirect, level=it) for it in LEVELS
            )
            assert grades(data, "kind", "certainty", "distance") == expected, case
            assert grades(stage, "kind", "certainty") == grades(data, "kind", "certainty"), case
            if not indirect:
                beyond = {name: of_columns(search(steps, [name])) for name in expected}
                finals = {name for name in expected if all(name in beyond[it] for it in beyond[name])}
                assert {name for name in expected if data[name]["final"]} == finals, case


def test_a_job_opened_reaches_all_that_it_reaches_closed(catalog, estate):
    for direction, indirect in WAYS:
        job = estate.random.choice(estate.jobs)
        data, stage = (catalog.reached(job, direction, indirect=indirect, level=it) for it in LEVELS)
        assert of_columns(data).keys() <= of_columns(stage).keys(), (job, direction, indirect)


def test_upstream_and_downstream_agree_inside_jobs_too(catalog, estate):
    inner = sorted({flow.target for flow in estate.flows if is_inner(flow.target) and "." in flow.target})
    some = estate.random.sample(COLUMNS, 3) + estate.random.sample(inner, min(len(inner), 4))
    for indirect in (False, True):
        up, down = (
            {
                (it, far)
                for it in some
                for far in catalog.reached(it, way, level="stage", indirect=indirect)
                if far in some
            }
            for way in DIRECTIONS
        )
        assert {pair[::-1] for pair in up} == down, indirect


def test_the_paths_to_and_through_an_asset_are_those_of_a_plain_search(catalog, estate):
    for (direction, indirect), level in product(WAYS, LEVELS):
        steps = estate.steps(direction, indirect)
        start = estate.random.choice(COLUMNS)
        reached = set(of_columns(search(steps, [start])))
        for goal in (
            estate.random.choice(sorted(reached) or COLUMNS),
            estate.random.choice(COLUMNS + TABLES),
        ):
            case = start, goal, direction, indirect, level
            goals = {goal, *columns_of(goal)}
            before = {it for it in reached if goals & {it, *search(steps, [it])}}
            beyond = set(of_columns(search(steps, goals & {start, *search(steps, [start])})))
            for end, expected in (("to", before), ("through", before | beyond)):
                rows = catalog.reached(
                    start, direction, indirect=indirect, level=level, **{end: f"dw.{goal}"}
                )
                assert set(of_columns(rows)) == expected, (end, *case)


def test_pictures_whole_or_grown_show_the_edges_of_the_list(catalog, estate):
    for (direction, indirect), level in product(WAYS, LEVELS):
        starts = estate.random.choice(COLUMNS), estate.random.choice(TABLES + estate.jobs)
        for start in starts:
            case = start, direction, indirect, level
            name = start if start in estate.jobs else f"dw.{start}"
            question = catalog.question(name, direction, level, indirect=indirect)
            listed = drawn(catalog.lineage(name, direction, level=level, indirect=indirect))
            assert drawn(Picture(question, Framing(everything=True)).as_json()) == listed, case
            expand = []
            while (picture := Picture(question, Framing(depth=1, expand=expand)).as_json())["beyond"]:
                expand.append((estate.random.choice(picture["beyond"])["box"], None))
                assert len(expand) <= len(TABLES), case
            assert drawn(picture) == listed, case
            if level == "data" and start not in estate.jobs:
                steps, starts = estate.steps(direction, indirect), [start, *columns_of(start)]
                passed = {edge for near in (*starts, *search(steps, starts)) for _, edge in steps[near]}
                kinds = {">": "direct", "?": "indirect"}
                expected = {
                    (it.source, kinds[it.sign], it.target, it.maker and it.maker[0])
                    for it in passed
                    if it.sign in kinds
                }
                only_rows = {
                    (it.source, "indirect", it.target, it.maker[0]) for it in passed if it.sign == ">>"
                }
                assert expected <= listed <= expected | only_rows, case


def test_exports_hold_the_rows_of_the_list_and_the_edges_of_the_estate(catalog, estate):
    for direction, level in product(DIRECTIONS, LEVELS):
        start, sort = estate.random.choice(COLUMNS), estate.random.choice(["-name", "job", "certainty"])
        ask = {"level": level, "indirect": True, "sort": sort}
        report = catalog.lineage(start, direction, **ask)
        pages = [
            catalog.lineage(start, direction, **ask, offset=at, limit=9)
            for at in range(0, report["total"], 9)
        ]
        assert [row for page in pages for row in page["reached"]] == report["reached"]
        paths = {asset["id"]: ".".join(asset["path"]) for asset in report["assets"]}
        table = catalog.lineage(start, direction, Parts.ROWS, **ask)
        rows = csv.DictReader(io.StringIO(as_file("csv", table, lineage_sheets).decode()))
        assert [(it["Asset"], int(it["Distance"]), it["Kind"], it["Certainty"]) for it in rows] == [
            (paths[it["asset"]], it["distance"], it["kind"], it["certainty"]) for it in report["reached"]
        ]
    exported = {pair.replace("dw.", "") for pair in catalog.pairs()}
    assert exported == {f"{edge.source} > {edge.target}" for edge in estate.edges if edge.sign == ">"}


def test_a_picture_is_the_same_when_every_column_has_a_crowd(catalog, estate, monkeypatch):
    def picture(question, framing, most_edges):
        monkeypatch.setattr("lineage.crowds.MOST_EDGES", most_edges)
        return Picture(question, framing).as_json()

    monkeypatch.setattr("lineage.picture.FAN", 1)
    for indirect, level in estate.random.sample(list(product((False, True), LEVELS)), 3):
        start = estate.random.choice([f"dw.{it}" for it in COLUMNS + TABLES] + estate.jobs)
        question = catalog.question(start, "downstream", level, indirect=indirect)
        expand = [(estate.ids[it], None) for it in estate.random.choices(TABLES, k=4)]
        for framing in (Framing(depth=1, expand=expand), Framing(everything=True)):
            assert picture(question, framing, 0) == picture(question, framing, 1000), (question, framing)
