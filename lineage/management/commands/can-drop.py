import sys
from argparse import ArgumentParser
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import nullcontext
from typing import Any

from catalog.commands import moment_as_of, wrong_call
from lineage.commands import ReportCommand
from lineage.dropping.answers import can_drop
from lineage.dropping.names import LONGEST_TEXT, BadList
from lineage.dropping.text import dropping_sheets, dropping_text


class Command(ReportCommand):
    help = "Say of tables, files and columns whether anything uses them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="*", metavar="NAME")
        parser.add_argument("--file", help="a text or CSV file of names; - for standard input")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        lines = [*([_read(options["file"])] if options["file"] else []), *options["names"]]
        try:
            report = can_drop("\n".join(lines), moment_as_of(options["as_of"]))
        except BadList as error:
            raise wrong_call(str(error)) from None
        self.write(report, dropping_text, dropping_sheets, options)


def _read(path: str) -> str:
    """In any of the encodings in which Excel and Notepad save text."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            content = file.read(4 * LONGEST_TEXT + 4)
    except OSError as error:
        raise wrong_call(f"Cannot read {path}: {error.strerror}.") from None
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    if b"\0" in content:
        raise wrong_call(f"{path} is not text. Save the names as text or CSV.")
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")
