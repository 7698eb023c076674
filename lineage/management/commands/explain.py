from argparse import ArgumentParser
from typing import Any

from catalog.asset_types import Part
from catalog.commands import moment_as_of, wrong_call
from lineage.commands import NAME_HELP, ReportCommand, only_asset
from lineage.derivation.steps import ONLY_COLUMNS, derivation
from lineage.derivation.text import derivation_sheets, derivation_text


class Command(ReportCommand):
    help = "Show how a column is calculated."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help=NAME_HELP)
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        moment = moment_as_of(options["as_of"])
        column = only_asset(options["name"], moment)
        if column.part != Part.MEMBER:
            raise wrong_call(f"{ONLY_COLUMNS} {column.dotted} is of type {column.type}.")
        self.write(derivation(column, moment), derivation_text, derivation_sheets, options)
