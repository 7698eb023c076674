"""A pytest plugin: skips tests that lack PostgreSQL or the corpus; `--no-skips` makes any skip a failure."""

import os
from pathlib import Path

import pytest

CORPUS = Path(__file__).parents[3] / "shared/corpus"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_runtest_setup(item):
    if item.get_closest_marker("postgres") and not os.environ.get("DATABASE_URL"):
        pytest.skip("needs PostgreSQL: set DATABASE_URL")
    if item.get_closest_marker("corpus") and not CORPUS.is_dir():
        pytest.skip("needs real exports in ../shared/corpus")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which --no-skips forbids.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
