"""`kill -9` of the worker, a command and the web server."""

import os
import socket
from contextlib import suppress
from datetime import UTC, datetime
from http.client import HTTPException
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

from django.test.client import BOUNDARY

from tests.faults.installation import AS_IT_WAS, WRITES, usually
from tests.faults.traps import kill
from tests.support.server import descendants, processes, wait_for


def test_an_import_outlives_two_workers(site, random):
    export, trap, before = site.other_export(), site.trap(), site.contents()
    with site.readers():
        id = site.upload(export)
        for _ in range(2):
            with site.start("worker", trap=trap.at_random(random, WRITES)):
                trap.kill()
            assert site.contents() == before
        with site.start("worker"):
            assert site.ending(id) == ("done", "")
            site.assert_holds(export)


def test_an_import_that_kills_every_worker_is_given_up_and_the_next_goes_in(on_sqlite):
    site, export, trap = on_sqlite, on_sqlite.other_export(), on_sqlite.trap()
    with site.readers():
        deadly, following = site.upload(export), site.upload(export)
        for _ in range(3):
            with site.start("worker", trap=trap.set('INSERT INTO "catalog_content"|"ingest_item"')):
                trap.kill()
        with site.start("worker"):
            reason = "It was cut short 3 times: the worker may lack memory, or keep losing the database."
            assert site.ending(deadly) == ("failed", f"{reason} {AS_IT_WAS}")
            assert site.ending(following) == ("done", "")
            site.assert_holds(export)


def kill_command(site, random, writes, *arguments):
    trap = site.trap().at_random(random, writes)
    with site.start(*arguments, trap=trap):
        trap.kill()
    return site.last_import()


@usually("on_sqlite")
def test_a_killed_import_and_a_killed_rollback_change_nothing_and_can_be_run_again(site, random):
    for command in (site.ingest(site.other_export()), ("rollback", site.revision() + 1, "--yes")):
        export, before = site.other_export(), site.contents()
        with site.readers():
            id = kill_command(site, random, WRITES, *command)
            assert site.contents() == before
            site.run(*command)
        assert site.ending(id) == ("failed", f"The command was stopped. {AS_IT_WAS}")
        site.assert_holds(export)


@usually("on_postgres")
def test_a_killed_removal_and_a_killed_pruning_are_finished_by_the_worker(site, random):
    before, export = site.contents(), site.other_export()
    site.run("ingest", export, "--source", "doomed")
    with site.readers():
        id = kill_command(site, random, 2 * WRITES, "remove-source", "doomed", "--yes")
        with site.start("worker"):
            assert site.ending(id) == ("done", "")
    assert (site.contents(), site.rows("SELECT name FROM catalog_source")) == (before, [("bank",)])

    with site.readers():
        id = kill_command(site, random, WRITES, "prune", "--before", datetime.now(UTC).isoformat(), "--yes")
        with site.start("worker"):
            assert site.ending(id) == ("done", "")
    assert (site.contents(), site.rows("SELECT id FROM catalog_revision")) == (before, [(site.revision(),)])
    assert site.value("SELECT COUNT(*) FROM lineage_edge") == len(before["edges"])
    site.assert_tidy()


def web_processes(site):
    table = processes()
    return {pid: table[pid][0] for pid in descendants(site.server.process.pid, table)}


def kill_web_server(site):
    [master] = (pid for pid, parent in web_processes(site).items() if parent == site.server.process.pid)
    kill(master)


def bytes_held_open(site):
    """In the largest file without a name, or in the temporary folder, that a web process has open."""
    sizes = [0]
    for pid in web_processes(site):
        with suppress(OSError):
            for file in Path(f"/proc/{pid}/fd").iterdir():
                if (name := os.readlink(file)).endswith("(deleted)") or name.startswith(str(site.temporary)):
                    sizes.append(file.stat().st_size)
    return max(sizes)


def test_a_web_server_killed_in_mid_upload_leaves_no_password_and_the_running_import_goes_on(on_sqlite):
    site, export, trap = on_sqlite, on_sqlite.other_export(), on_sqlite.trap()
    address, half = urlsplit(site.server.url), export.read_bytes() * 12
    head = (
        f"POST /api/v1/imports/ HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {site.token}\r\n"
        f"Content-Type: multipart/form-data; boundary={BOUNDARY}\r\nContent-Length: {2 * len(half)}\r\n\r\n"
        f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="files"; filename="big.dsx"\r\n\r\n'
    )
    with site.readers(outage=["no answer"]), site.start("worker", trap=trap.halfway()):
        id = site.upload(export)
        trap.caught()
        with socket.create_connection((address.hostname, address.port)) as client:
            client.sendall(head.encode() + half)
            wait_for(lambda: bytes_held_open(site) > len(half) / 2, "the upload to reach the disk")
            kill_web_server(site)
        assert site.files_with_passwords() == []
        trap.release()
        assert (site.ending(id), site.last_import()) == (("done", ""), id)
        site.assert_holds(export)


def test_an_upload_that_was_stored_and_never_queued_is_deleted_but_not_while_its_process_lives(on_postgres):
    site, export, last = on_postgres, on_postgres.other_export(), on_postgres.last_import()

    def send():
        with suppress(OSError, HTTPException):
            site.send(export)

    site.web_trap.set('INSERT INTO "ingest_import"', thread="")
    (sender := Thread(target=send)).start()
    site.web_trap.caught()
    site.run(*site.ingest(export))
    assert len(site.files_with_passwords()) == 1
    site.web_trap.kill()
    sender.join()
    with site.start("worker"):
        site.assert_holds(export)
    assert site.last_import() == last + 1
