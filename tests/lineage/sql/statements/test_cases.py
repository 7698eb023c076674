import random
from pathlib import Path

import pytest

from tests.lineage.sql.statements.harness import facts, trace

TEXT = Path(__file__).with_name("cases.txt").read_text(encoding="utf-8")
LINES = [line for line in TEXT.splitlines() if line and not line.startswith("#")]
CASES = [(*case.split(": ", 1), answer) for case, answer in zip(LINES[::2], LINES[1::2], strict=True)]


@pytest.mark.parametrize(("dialect", "script", "answer"), CASES)
def test_a_script_gives_exactly_these_edges_and_gaps(dialect, script, answer):
    assert facts(trace(dialect, script)) == set(answer.split())


def test_a_damaged_statement_is_accounted_for_and_never_raises():
    chance = random.Random(3)
    for dialect, script, _ in CASES * 4:
        words = script.replace("(", " ( ").replace(")", " ) ").split()
        at = chance.randrange(1, len(words))
        words[at : at + chance.choice([0, 1, 2, 99])] = chance.sample(words, chance.randrange(2))
        lineage = trace(dialect, " ".join(words))
        assert lineage.statements
        assert lineage.gaps or all(statement.understood for statement in lineage.statements)
