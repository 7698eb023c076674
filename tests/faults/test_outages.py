"""Redis and PostgreSQL crash, and come back."""

from tests.faults.installation import WRITES
from tests.support.server import wait_for


def test_an_import_whose_message_redis_lost_or_never_got_is_found_by_a_worker_that_lived_through_it(
    on_sqlite,
):
    site, trap, revision = on_sqlite, on_sqlite.trap(), on_sqlite.revision()
    export = site.other_export()
    # The worker is held where it has found the queue empty, so only a message or a sweep can wake it.
    with site.readers(), site.start("worker", trap=trap.set('"ingest_import"."is_held" AND')):
        site.wake()
        trap.caught()
        lost = site.upload(export)
        assert site.redis.client.llen("celery")
        site.redis.crash()
        try:
            unsent = site.upload(export)
        finally:
            site.redis.start()
        assert not site.redis.client.llen("celery")
        trap.release()
        assert [site.ending(lost), site.ending(unsent)] == [("done", "")] * 2
        site.assert_holds(export)
    assert site.revision() == revision + 1


def test_the_worker_and_the_web_server_outlive_postgres(on_postgres, random):
    site, export, trap = on_postgres, on_postgres.other_export(), on_postgres.trap()
    with site.readers(outage=[503]), site.start("worker", trap=trap.at_random(random, WRITES)) as worker:
        id = site.upload(export)
        trap.caught()
        site.postgres.crash()
        try:
            trap.release()
            wait_for(lambda: "The database went away. Imports go on" in worker.output, "the worker to notice")
            refusal = (503, {"detail": "The database went away. Try again when that is mended."})
            assert (site.call("overview/"), site.send(export)) == (refusal, refusal)
        finally:
            site.postgres.start()
        site.wake()
        assert site.ending(id) == ("done", "")
        site.assert_holds(export)


def test_a_command_that_lost_its_lock_with_postgres_leaves_the_next_writer_alone(on_postgres):
    site, export = on_postgres, on_postgres.other_export()
    first, second = site.trap(), site.trap().halfway()
    first.set("^$", or_last=True)  # In a transaction, after which Django would connect again.
    with site.readers(outage=[503]), site.start(*site.ingest(export), trap=first) as cut_off:
        first.caught()
        site.postgres.crash()
        site.postgres.start()
        with site.start(*site.ingest(export), trap=second) as successor:
            second.caught()
            first.release()
            assert cut_off.process.wait(120) == 1
            second.release()
            assert successor.process.wait(120) == 0
        assert cut_off.output.endswith("The database went away. Run the command again when that is mended.\n")
        assert "Traceback" not in cut_off.output
    site.assert_holds(export)
