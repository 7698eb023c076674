import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from catalog.asset_types import ASSET_TYPES
from catalog.assets import AssetView
from catalog.commands import CatalogCommand, moment_as_of, printable, wrong_call
from catalog.search import named, search
from catalog.versioning import Moment
from lineage.listing import FACETS, ORDERS, Listing
from lineage.question import Question
from lineage.report import lineage_report
from lineage.sheets import lineage_sheets
from lineage.tabular import CONTENT_TYPES, as_file
from lineage.text import as_text
from lineage.vocabulary import Basis, Certainty, Direction, Kind, Level

MOST_CANDIDATES = 30


class Command(CatalogCommand):
    help = "Report where an asset comes from, or where it goes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "name", help="any unambiguous tail of a path, such as FIN.INVOICE.NET, or id:NUMBER"
        )
        way = parser.add_mutually_exclusive_group(required=True)
        for direction in Direction:
            way.add_argument(f"--{direction}", dest="direction", action="store_const", const=direction)
        parser.add_argument(
            "--indirect", action="store_true", help="follow filters, joins and group keys too"
        )
        parser.add_argument("--control", action="store_true", help="also what runs the jobs on the way")
        parser.add_argument("--to", metavar="NAME", help="only the paths that end at this asset")
        parser.add_argument("--through", metavar="NAME", help="only the paths that pass this asset")
        parser.add_argument("--text", default="", help="only rows with this in their path or job")
        facets = {
            "type": list(ASSET_TYPES),
            "source": None,
            "kind": [kind.word for kind in (Kind.DIRECT, Kind.INDIRECT, Kind.CONTROL)],
            "certainty": [certainty.word for certainty in Certainty],
        }
        for name, choices in facets.items():
            parser.add_argument(
                f"--{name}", action="append", default=[], choices=choices, help="only such rows; repeatable"
            )
        parser.add_argument("--sort", choices=list(ORDERS), default="distance")
        parser.add_argument("--reverse", action="store_true", help="sort the other way")
        parser.add_argument("--final", action="store_true", help="only the ultimate sources or targets")
        parser.add_argument("--level", choices=[level.word for level in Level], default="data")
        parser.add_argument("--basis", choices=[basis.word for basis in Basis], default="both")
        parser.add_argument("--as-of", metavar="REV", help="a revision's id, or a date")
        parser.add_argument("--format", choices=["text", *CONTENT_TYPES], default="text")
        parser.add_argument("--output", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        format, output = options["format"], options["output"]
        if format == "xlsx" and not output and sys.stdout.isatty():
            raise wrong_call("A workbook needs --output FILE.")
        moment = moment_as_of(options["as_of"])
        start = _only_asset(options["name"], moment)
        level, basis = Level[options["level"].upper()], Basis[options["basis"].upper()]
        ends = (_only_asset(options[end], moment) if options[end] else None for end in ("to", "through"))
        switches = options["indirect"], options["control"]
        question = Question(start, options["direction"], moment, level, *switches, basis, *ends)
        filters = {name: options[name] for name in ("final", "text", *FACETS)}
        report = lineage_report(question, Listing(**filters, sort="-" * options["reverse"] + options["sort"]))
        if format == "text":
            content = "".join(f"{printable(line)}\n" for line in as_text(report)).encode()
        else:
            content = as_file(format, report, lineage_sheets)
        if output:
            try:
                output.write_bytes(content)
            except OSError as error:
                raise wrong_call(f"Cannot write {output}: {error.strerror}.") from None
        else:
            self.stdout.buffer.write(content)
        # Rows alone cannot say why there are none.
        if format == "csv" and (report["gaps"] or not report["reached"]):
            self.stderr.write(printable(report["summary"]), style_func=str)


def _only_asset(name: str, moment: Moment) -> AssetView:
    matches = named(name, moment)
    if len(matches) == 1:
        return matches[0]
    candidates = matches or search(name, moment, limit=5)
    lines = [f"  {it.dotted}  ({it.type}, id:{it.id})" for it in candidates[:MOST_CANDIDATES]]
    if len(candidates) > MOST_CANDIDATES:
        lines.append(f"  … and {len(candidates) - MOST_CANDIDATES} more")
    problem = (
        f"{name} is ambiguous. It may be:"
        if matches
        else f"No asset is named {name}." + " Near it:" * bool(lines)
    )
    raise wrong_call("\n".join([problem, *lines]))
