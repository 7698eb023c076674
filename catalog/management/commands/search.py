from argparse import ArgumentParser
from typing import Any

from catalog.commands import CatalogCommand, moment_as_of
from catalog.search import search


class Command(CatalogCommand):
    help = "Find assets and concepts, best first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("text", nargs="+")
        parser.add_argument("--format", choices=["json", "text"], default="json")
        self.add_as_of(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        hits = search(" ".join(options["text"]), moment_as_of(options["as_of"]))
        if options["format"] == "json":
            self.print_json([hit.as_json() for hit in hits])
        else:
            self.print_lines(f"{hit.type:<18} {hit.dotted}" for hit in hits)
