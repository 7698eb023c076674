import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from catalog.commands import CatalogCommand, printable, wrong_call
from ingest.files import files_at
from ingest.models import Import, Outcome, Status
from ingest.options import DIALECT_LABELS, chosen_options
from ingest.progress import Watcher
from ingest.queue import import_now
from ingest.reports import HAS_GAPS, NOT_UNDERSTOOD, describe_imports
from lineage.verdicts import counted


class Command(CatalogCommand):
    help = "Import files, folders and zips as one revision."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument(
            "--source", default="", metavar="NAME", help="default: what each file says of itself"
        )
        parser.add_argument(
            "--dialect", type=str.lower, choices=DIALECT_LABELS, metavar="D", help="of SQL scripts"
        )
        parser.add_argument(
            "--database", metavar="NAME", help="that scripts run in; default: the source's name"
        )
        parser.add_argument("--schema", metavar="NAME", help="of the tables that scripts name without one")
        parser.add_argument("--full", action="store_true", help="also retire the source's other documents")
        parser.add_argument("--dry-run", action="store_true", help="report, and publish nothing")

    def handle(self, *args: Any, **options: Any) -> None:
        source = options["source"].strip()
        if options["full"] and not source:
            raise wrong_call("--full needs --source, which says whose other documents to retire.")
        if missing := [str(path) for path in options["paths"] if not path.exists()]:
            raise wrong_call(f"No such file or folder: {', '.join(missing)}")
        files = list(files_at(options["paths"]))
        if not files:
            raise wrong_call("There are no files to import.")
        request = Import(
            author="command line", source=source, full=options["full"], dry_run=options["dry_run"]
        )
        request.options = chosen_options(options)
        with _progress_bar() as watcher:
            import_now(request, files, watcher)
        if request.status == Status.FAILED:
            raise CommandError(printable(f"The import failed. {request.error}"))
        self._report(request)

    def _report(self, request: Import) -> None:
        for item in request.items.filter(outcome__in=(Outcome.SUPERSEDED, Outcome.REFUSED)).order_by("id"):
            place = f"{item.file}:{item.line}" if item.line else item.file
            line = ": ".join(filter(None, (place, item.name, item.outcome, item.message)))
            (self.stderr if item.outcome == Outcome.REFUSED else self.stdout).write(printable(line))
        counts = describe_imports([request])[0]["counts"]
        remarked = request.items.filter(HAS_GAPS, document=None).order_by("id")
        self.print_lines(f"{it.file}:{it.line}: {it.name}: {' '.join(it.gaps)}" for it in remarked)
        with_gaps = counts.pop(NOT_UNDERSTOOD) - len(remarked)
        outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items() if count)
        if request.dry_run:
            self.stdout.write(f"Dry run, nothing published: {outcomes}.")
        else:
            self.stdout.write(
                f"{f'Revision {request.revision}' if request.revision else 'No change'}: {outcomes}."
            )
        if with_gaps:
            self.stdout.write(
                f"Not everything was understood in {counted(with_gaps, 'document')}: see `gaps`."
            )
        if counts[Outcome.REFUSED]:
            kept = " Nothing was retired, since what was refused may be the missing documents." * request.full
            raise CommandError(f"Some input was refused.{kept}")


@contextmanager
def _progress_bar() -> Iterator[Watcher | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console  # Slow to import, and scripts do without it.
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Waiting for other imports", total=1)
        yield lambda phase, done: bar.update(task, description=phase, completed=done)
