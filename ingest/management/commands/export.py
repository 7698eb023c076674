import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from catalog.commands import CatalogCommand, moment_as_of, wrong_call
from ingest.glossary.exporting import CONTENT_TYPES, glossary_file
from ingest.openlineage.exporting import event_lines
from lineage.exports import all_assets, all_edges
from lineage.vocabulary import Level


class Command(CatalogCommand):
    help = "Print every asset, edge or OpenLineage event as JSON Lines, or write the glossary as a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", choices=["assets", "edges", "glossary", "openlineage"])
        parser.add_argument(
            "--format", choices=list(CONTENT_TYPES), help="of the glossary; default: as FILE ends, or csv"
        )
        parser.add_argument("--output", type=Path, metavar="FILE", help="for the glossary")
        parser.add_argument("--level", choices=[level.word for level in Level], default="data")
        self.add_as_of(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        moment, level = moment_as_of(options["as_of"]), Level[options["level"].upper()]
        format, output = options["format"], options["output"]
        if options["what"] == "glossary":
            ending = output.suffix[1:].lower() if output else ""
            format = format or (ending if ending in CONTENT_TYPES else "csv")
            self.write_file(glossary_file(format, moment), output)
            return
        if format or output:
            raise wrong_call("--format and --output are for `export glossary`.")
        if options["what"] == "openlineage":
            self.stdout.writelines(event_lines(moment))
            return
        for record in all_assets(moment) if options["what"] == "assets" else all_edges(moment, level):
            self.stdout.write(json.dumps(record))
