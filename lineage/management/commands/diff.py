from typing import Any

from django.core.management.base import CommandParser

from catalog.commands import CatalogCommand, wrong_call
from catalog.moments import NoSuchMoment
from lineage.diff import Diff
from lineage.diff.history import diff_end


class Command(CatalogCommand):
    help = "Show what changed in lineage between two revisions or dates."

    def add_arguments(self, parser: CommandParser) -> None:
        ends = "a revision's id, a date, a time, `now`, or 0 for the empty catalog"
        parser.add_argument("before", metavar="FROM", help=ends)
        parser.add_argument("after", metavar="TO", help="the same; it may be the earlier one")
        parser.add_argument("--format", choices=("text", "json"), default="text")

    def handle(self, before: str, after: str, format: str, **options: Any) -> None:
        try:
            diff = Diff(diff_end(before), diff_end(after))
        except NoSuchMoment as error:
            raise wrong_call(str(error)) from None
        if format == "json":
            self.print_json(diff.as_json(limit=None))
        else:
            self.print_lines(diff.as_text())
