import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.server import headwater


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli") / "a home? #1"
    assert headwater(folder, "token", "robot", "--role", "admin").returncode == 0
    return folder


def start_together(home, env=None):
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda name: headwater(home, "token", name, "--role", "viewer", env=env), "abc")
    return [(run.returncode, run.stderr, len(run.stdout.splitlines())) for run in runs]


def test_first_commands_set_up_sqlite_together_and_silently(tmp_path):
    assert start_together(tmp_path / "new") == [(0, "", 1)] * 3


@pytest.mark.postgres
def test_first_commands_set_up_postgres_together_and_silently(tmp_path, scratch_postgres):
    assert start_together(tmp_path, {"DATABASE_URL": scratch_postgres}) == [(0, "", 1)] * 3
    assert not (tmp_path / "catalog.sqlite3").exists()


def test_the_data_folder_is_private(home):
    paths = [home, home / "secret-key", home / "catalog.sqlite3"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o600, 0o600]


def test_a_copy_of_the_folder_is_a_catalog(home, tmp_path):
    shutil.copytree(home, tmp_path / "copy")
    assert "/welcome#" in headwater(tmp_path / "copy", "link", "robot").stdout


def test_help_lists_our_commands_only(home):
    listed = {line.split()[0] for line in headwater(home).stdout.splitlines() if line.startswith("  ")}
    assert listed >= {
        "serve",
        "demo",
        "worker",
        "token",
        "link",
        "ingest",
        "lineage",
        "search",
        "gaps",
        "export",
    }
    assert not listed & {"migrate", "spectacular"}


@pytest.mark.parametrize(
    ("args", "env", "says"),
    [
        (["serv"], {}, "Did you mean serve?"),
        (["serve", "--port", "70000"], {}, "0 to 65535"),
        (["token", "robot"], {}, "--role"),
        (["token", "two words", "--role", "viewer"], {}, "valid username"),
        (["link", "nobody"], {}, "Admins: robot."),
        (["link", "robot"], {"DATABASE_URL": "mysql://localhost/catalog"}, "postgresql://"),
        (["link", "robot"], {"HEADWATER_URL": "catalog.example.com"}, "HEADWATER_URL must look like"),
    ],
)
def test_a_wrong_call_exits_2_and_says_why(home, args, env, says):
    run = headwater(home, *args, env=env)
    assert (run.returncode, run.stdout) == (2, "")
    assert says in run.stderr
    assert "Traceback" not in run.stderr


def test_a_damaged_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "catalog.sqlite3").write_text("not a database " * 100)
    run = headwater(tmp_path, "link", "robot")
    assert run.returncode == 1
    assert run.stderr.startswith(f"Cannot use the database {tmp_path}")
    assert (tmp_path / "catalog.sqlite3").read_text() == "not a database " * 100
