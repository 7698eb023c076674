from argparse import ArgumentParser
from typing import Any

from catalog.commands import moment_as_of
from lineage.commands import NAME_HELP, ReportCommand, only_asset
from lineage.impact.effects import USES, impact_of
from lineage.impact.text import impact_sheets, impact_text


class Command(ReportCommand):
    help = "Report what a change would affect, by steward."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help=NAME_HELP)
        parser.add_argument("--use", choices=USES, help="only what is affected in this way")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        moment = moment_as_of(options["as_of"])
        report = impact_of([only_asset(options["name"], moment)], moment).as_json(use=options["use"] or "")
        self.write(report, impact_text, impact_sheets, options)
