import io
import random
import re
from itertools import product

import pytest

from catalog.refs import Ref
from ingest.documents import Known, Refused
from ingest.sources.rules.conditions import parse_condition
from ingest.sources.rules.files import read_rule_file
from ingest.sources.rules.matching import Side, Table, joins
from ingest.sources.rules.reader import RuleReader
from tests.support.rules import COLUMN, definition, element, parameters, rule, rule_set

(CLEAN,) = rule_set(rule(target=element("Table", COLUMN, "Name = 'Café'"))).values()
READER = RuleReader()


def stored(content):
    assert READER.recognises(content, "file.txt")
    (piece,) = READER.split(io.BytesIO(content), "file.txt")
    return READER.mask(piece)


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>{CLEAN}'


@pytest.mark.parametrize(
    "content",
    [
        declared("UTF-8").replace("\n", "\r\n").encode("utf-8-sig"),
        declared("UTF-16").encode("utf-16"),
        declared("UTF-8").encode("cp1252"),
        declared("macintosh").encode("mac-roman"),
        f"  {declared('ISO-8859-1')}".encode("latin-1"),
        f"<!-- <ruleSet> -->{CLEAN}".encode(),
        re.sub(r"</?\w+|\w+(?==\")", lambda it: it[0].upper(), CLEAN).encode(),
        re.sub(r"(</?)(\w)", r"\1m:\2", CLEAN).replace(" ", ' xmlns:m="urn:m" ', 1).encode(),
        CLEAN.replace(
            " ",
            ' xmlns="urn:m" xmlns:x="http://www.w3.org/2001/XMLSchema-instance" x:schemaLocation="a b" ',
            1,
        ).encode(),
    ],
)
def test_a_file_reads_the_same_however_it_is_saved(content):
    assert read_rule_file(stored(content)) == read_rule_file(CLEAN)


def test_the_rule_sets_of_other_tools_are_not_ours():
    assert not READER.recognises(b'<ruleset name="pmd"><rule ref="CloseResource"/></ruleset>', "pmd.xml")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (rule().replace(" condition", " conditon", 1), "<element> has no attribute conditon"),
        (rule(target='<endPoint class="Column"/>'), "<targetFilter> cannot hold endPoint"),
        (rule(source=""), "<sourceFilter> needs either"),
        (rule(source="<element/>"), "<element> needs a class"),
        (rule(source=COLUMN * 51), "50 elements at most"),
        (rule(direction="Both"), "direction is one of"),
        (rule() + rule(), "Two rules are named one"),
        (rule(""), "<link> needs a condition"),
        (rule("source.Name = 'a'"), "must mention both"),
        (rule("Name = target.Name"), "names Name, where it takes the like of source.Name"),
        (rule("source.Name LIKE target.Name"), "at character 13, but has LIKE"),
        (rule("source.Name = target.Name AND source.Name = 'a"), "a quote that is not closed"),
        (rule("(source.Name = target.Name"), "ends where it needs AND, OR or )"),
        (rule("UPPER(source.Name) = target.Name"), "names UPPER"),
        (rule("(" * 5000), "more than 50 deep"),
        (rule(" OR ".join(["source.a = 'a'"] * 1001)), "more than 1,000 comparisons"),
        (rule(" AND ".join(["(source.a = target.a OR source.b = target.b)"] * 40)), "more than 64 ways"),
    ],
    ids=lambda it: it[-30:],
)
def test_a_mistake_is_refused_with_its_line(given, message):
    with pytest.raises(Refused, match=re.escape(message)) as refusal:
        stored(rule_set(given)["rules.xml"].encode())
    assert refusal.value.line == 3


def test_passwords_are_masked():
    for file in (
        parameters(DbPassword="hunter2", table="sale"),
        definition("<param defaultValue='hunter2' name='pwd'/>", "<!-- sale password=hunter2-->", rule()),
    ):
        text = stored(next(iter(file.values())).encode())
        assert "hunter2" not in text
        assert "sale" in text


def test_and_and_or_are_taken_from_left_to_right():
    condition = parse_condition("""a='it''s' or "b c" is not null and 5 <> parent.d""", False)
    assert str(condition) == """(a = 'it''s' OR "b c" IS NOT NULL) AND parent.d != '5'"""


def random_condition(rng, depth):
    """Its text, and a plain test of one pair of assets."""
    if depth:
        (one, first), (other, second) = (random_condition(rng, rng.randrange(depth)) for _ in "ab")
        word, joined = rng.choice([("AND", all), ("OR", any)])
        return f"({one} {word} {other})", lambda values: joined((first(values), second(values)))
    names = [f"{side}.{name}" for side in ("source", "target") for name in "ab"]
    left, right, is_equal = rng.choice(names), rng.choice([*names, "'x'", None]), rng.random() < 0.6
    if right is None:
        return f"{left} IS {'' if is_equal else 'NOT'} NULL", lambda values: (not values[left]) == is_equal

    def holds(values):
        one, other = values[left].lower(), values.get(right, "x").lower()
        return bool(one and other) and (one == other) == is_equal

    return f"{left} {'=' if is_equal else '!='} {right}", holds


def test_joins_find_what_trying_every_pair_finds():
    rows = [{"a": a, "b": b} for a, b in product(["", "x", "X", "y"], repeat=2)]
    side = Side(Table([Known(Ref("table", "t"), it) for it in rows]), set(range(1, len(rows))))
    for seed in range(150):
        text, holds = random_condition(random.Random(seed), 4)
        condition = parse_condition(f"{text} OR (source.a = 'z' AND target.a = 'z')", True)
        expected = {
            (one, other)
            for one, other in product(side.picked, repeat=2)
            if holds(
                {
                    f"{end}.{it}": rows[at][it]
                    for end, at in (("source", one), ("target", other))
                    for it in "ab"
                }
            )
        }
        assert {pair for join in joins(condition, side, side) for pair in join.pairs()} == expected, text
