from argparse import ArgumentParser
from typing import Any

from catalog.commands import CatalogCommand
from catalog.moments import now
from catalog.search import search


class Command(CatalogCommand):
    help = "Find assets and concepts, best first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("text", nargs="+")
        parser.add_argument("--format", choices=["json", "text"], default="json")

    def handle(self, *args: Any, **options: Any) -> None:
        hits = search(" ".join(options["text"]), now())
        if options["format"] == "json":
            self.print_json([hit.as_json() for hit in hits])
        else:
            self.print_lines(f"{hit.type:<18} {hit.dotted}" for hit in hits)
