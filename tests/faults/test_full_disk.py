"""The disk fills while a file is uploaded, and while an import writes."""

import pytest

from tests.faults.installation import AS_IT_WAS
from tests.support.server import headwater, wait_for


@pytest.mark.parametrize(("copies", "room"), [(1, 0), (1, 100_000), (12, 2**20), (12, 6 * 2**20)], ids=str)
def test_an_upload_with_no_room_is_refused_and_leaves_nothing(on_sqlite, tmp_path, copies, room):
    """A small one is received in memory and a large one on disk; then each is stored."""
    site, last = on_sqlite, on_sqlite.last_import()
    (export := tmp_path / "export.dsx").write_bytes(site.other_export().read_bytes()[:300_000] * copies)
    with site.readers(), site.disk.full(but_for=room):
        assert site.send(export) == (507, {"detail": "The disk is full. Try again when that is mended."})
        site.get("overview/")
    assert site.last_import() == last
    site.assert_tidy()


def test_an_import_that_fills_the_disk_says_so_and_goes_in_once_there_is_room(site, random):
    export, trap, before = site.other_export(), site.trap(), site.contents()
    cause = "The database's disk is full." if site.postgres else "The disk is full."
    site.give_back_free_pages()
    with site.readers(), site.start("worker", trap=trap.set('"ingest_item"')):
        id = site.upload(export)
        trap.caught()
        with site.disk.full(but_for=random.randrange(50_000)):
            trap.release()
            assert site.ending(id) == ("failed", f"{cause} {AS_IT_WAS}")
            wait_for(lambda: not site.files_with_passwords(), "the upload to be deleted")
            assert site.contents() == before
        assert site.ending(site.upload(export)) == ("done", "")
        site.assert_holds(export)


def test_a_command_on_a_full_disk_says_so(on_sqlite):
    site, before = on_sqlite, on_sqlite.contents()
    export = site.other_export()
    site.give_back_free_pages()
    with site.disk.full():
        refused = headwater(site.home, *site.ingest(export), env=site.env)
        site.get("overview/")
    assert (refused.returncode, "The disk is full." in refused.stderr) == (1, True), refused.stderr
    assert ("Traceback" in refused.stderr, site.contents()) == (False, before)
    site.run(*site.ingest(export))
    site.assert_holds(export)
