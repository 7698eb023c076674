"""A task that comes twice, two imports at once, and a cancel in mid-import."""

from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.faults.installation import AS_IT_WAS, usually
from tests.support.server import wait_for


def waits_for_lock(site, process):
    if site.postgres:
        return site.rows("SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")
    # It polls for a file lock, and sleeps nowhere else.
    return "nanosleep" in Path(f"/proc/{process.pid}/wchan").read_text()


@usually("on_postgres")
def test_a_task_delivered_again_to_the_same_worker_and_to_another_imports_once(site):
    export, trap, revision = site.other_export(), site.trap(), site.revision()
    site.redis.client.delete("celery")
    with site.readers():
        id = site.upload(export)
        [message] = site.redis.client.lrange("celery", 0, -1)
        with site.start("worker", trap=trap.halfway()):
            trap.caught()
            site.redis.client.lpush("celery", message, message, message)
            with site.start("worker") as second:
                wait_for(lambda: waits_for_lock(site, second.process), "the second worker to wait")
                trap.release()
                assert site.ending(id) == ("done", "")
                wait_for(lambda: not site.redis.client.llen("celery"), "every copy to be delivered")
    assert (site.revision(), site.value(f"SELECT attempts FROM ingest_import WHERE id = {id}")) == (
        revision + 1,
        1,
    )
    site.assert_holds(export)


@pytest.mark.parametrize(
    ("site", "first", "second"),
    [
        ("on_sqlite", "command", "command"),
        ("on_postgres", "command", "worker"),
    ],
    indirect=["site"],
)
def test_two_imports_at_once_take_turns(site, first, second):
    export, revision, trap = site.other_export(), site.revision(), site.trap().halfway()
    [back] = set(site.undisturbed) - {export}
    between = site.trap().set('^INSERT INTO "catalog_revision"')
    with ExitStack() as stack:

        def begin(way, export, trap):
            if way == "worker":
                site.upload(export)
            arguments = ["worker"] if way == "worker" else site.ingest(export)
            return stack.enter_context(site.start(*arguments, trap=trap)).process

        with site.readers():
            begin(first, export, trap)
            trap.caught()
            later = begin(second, back, between)
            wait_for(lambda: waits_for_lock(site, later), "the second import to wait")
            trap.release()
            between.caught()
        assert site.contents() == site.undisturbed[export]
        between.release()
        assert site.ending(site.last_import()) == ("done", "")
        site.assert_holds(back)
    assert site.revision() == revision + 2


@usually("on_sqlite")
def test_an_import_cancelled_halfway_changes_nothing_and_the_next_goes_in(site):
    export, trap, before = site.other_export(), site.trap(), site.contents()
    with site.readers(), site.start("worker", trap=trap.halfway()):
        id = site.upload(export)
        trap.caught()
        assert site.value("SELECT MAX(added) FROM lineage_edge") > site.revision()
        assert site.call(f"imports/{id}/cancel/", fields={})[0] in (200, 202)
        trap.release()
        assert site.ending(id) == ("cancelled", f"It was cancelled by robot. {AS_IT_WAS}")
        site.assert_tidy()
        assert site.contents() == before
        assert site.ending(site.upload(export)) == ("done", "")
        site.assert_holds(export)
