"""Files of `name=value` lines, which give scripts' placeholders their values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import IO

from ingest.analysis import Analysis
from ingest.decoding import decode_lines
from ingest.documents import Context, Document, Piece, Reader, Refused, whole_file
from ingest.environment import Authority, Given, publish_value
from ingest.placing import define_file_document
from ingest.secrets import MASK, is_secret_name, mask_logins

EXTENSIONS = (".env", ".params", ".properties")
SETTING = re.compile(
    r"[ \t]*([#!;]+[ \t]*)?(?:(?:export|set)[ \t]+)?([\w$.:-]+?)[ \t]*[=:][ \t]*(.*?)[ \t]*", re.I
)
QUOTED = re.compile(r"""(["'])(.*?)\1(?:[ \t]+#.*)?""")
COMMENT = re.compile(r"[ \t]*(?:[#!;].*)?")


class ParameterFileReader(Reader):
    name = "parameters"
    label = f"parameter files ({', '.join(EXTENSIONS)})"
    version = 1
    tiers = {"parameter_file": 0}

    def recognises(self, head: bytes, file_name: str) -> bool:
        return file_name.lower().endswith(EXTENSIONS)

    def split(self, stream: IO[bytes], file_name: str) -> Iterator[Piece | Refused]:
        yield whole_file("parameter_file", stream, file_name)

    def mask(self, piece: Piece) -> str:
        lines = decode_lines(piece.raw).split("\n")
        for place, line in enumerate(lines):
            setting = SETTING.fullmatch(line)
            if setting and is_secret_name(setting[2]):
                lines[place] = line[: setting.start(3)] + MASK
            elif not setting and not COMMENT.fullmatch(line):
                raise Refused("This line is neither `name=value` nor a comment.", place + 1)
        return mask_logins("\n".join(lines))

    def analyse(self, document: Document, context: Context) -> Analysis:
        analysis, values = Analysis(), {}
        for setting in map(SETTING.fullmatch, document.text.split("\n")):
            if setting and not setting[1]:
                quoted = QUOTED.fullmatch(setting[3])
                values[setting[2]] = quoted[2] if quoted else re.sub(r"[ \t]+#.*", "", setting[3])
        origin = document.name[-1]
        for name, value in values.items():
            if MASK not in value:
                publish_value(analysis, document.source, name, Given(value, origin, Authority.FILE))
        parameters = [
            {"name": name, "type": "String", "value": value, "origin": origin, "prompt": ""}
            for name, value in values.items()
        ]
        define_file_document(document, "parameter_file", analysis, parameters=parameters)
        return analysis
