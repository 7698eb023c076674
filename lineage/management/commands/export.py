import json
from argparse import ArgumentParser
from typing import Any

from catalog.commands import CatalogCommand, moment_as_of
from lineage.exports import all_assets, all_edges
from lineage.vocabulary import Level


class Command(CatalogCommand):
    help = "Print every asset or edge as JSON Lines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", choices=["assets", "edges"])
        parser.add_argument("--level", choices=[level.word for level in Level], default="data")
        parser.add_argument("--as-of", metavar="REV", help="a revision's id, or a date")

    def handle(self, *args: Any, **options: Any) -> None:
        moment, level = moment_as_of(options["as_of"]), Level[options["level"].upper()]
        for record in all_assets(moment) if options["what"] == "assets" else all_edges(moment, level):
            self.stdout.write(json.dumps(record))
