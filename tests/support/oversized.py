"""A file just past each limit, and files built to blow up, each with the words that it is met with."""

import struct
import zipfile
import zlib

from catalog import limits
from catalog.limits import GIB, MIB
from headwater.sample.dsx_writer import Job
from headwater.sample.xml_writer import xml_chunks
from tests.support.datastage import export
from tests.support.glossary_files import ibm_xml, workbook
from tests.support.specimens import MANIFEST, PJB, TERMS, unzipped, zipped

DEEP = 50_000
RUN = '<Job Name="J" WaveNo="1" StartDateTime="2025-01-01T00:00:00">{}</Job>'


def nested(opening, closing, depth=DEEP, inside=""):
    return opening * depth + inside + closing * depth


def job(derivation="i.A"):
    made = Job("Odd")
    step = made.transformer("T")
    made.link(made.file("In", "/in"), step, "i", ["A"])
    made.link(step, made.file("Out", "/out"), "o", [f"B = {derivation}"])
    return made


def in_dsx(text):
    return export(job()).replace(b"   END DSRECORD", f"{text}   END DSRECORD".encode(), 1)


def in_xml(text):
    return b"".join(xml_chunks([job()])).replace(b"</Record>", f"{text}</Record>".encode(), 1)


def in_design(text):
    head, _, tail = PJB.rpartition(b"</")
    return zipped({**MANIFEST, "odd.pjb": head + text.encode() + b"</" + tail})


def in_sheet(old, new):
    members, sheet = unzipped(workbook(Terms=TERMS)), "xl/worksheets/sheet1.xml"
    assert old in members[sheet]
    return zipped(members | {sheet: members[sheet].replace(old, new, 1)})


def repeating():
    """A small workbook in which ten thousand cells share one long text."""
    return workbook(Terms=[["Term", "Definition"], *[["x" * 30_000] * 100] * 100])


def declaring(archive, size):
    """The archive, with another size for its last member."""
    at = archive.rindex(b"PK\1\2") + 24
    return archive[:at] + struct.pack("<I", size) + archive[at + 4 :]


def listing(count, size=None):
    """A zip that lists one empty file so many times, and owns up to one."""
    start, mark, rest = zipped({"a": ""}).partition(b"PK\1\2")
    entries = (mark + rest[:-22]) * count + bytes(size or 0)
    return start + entries + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 1, 1, len(entries), len(start), 0)


def understated(name, start):
    """A member that says it has a kilobyte, and holds a gibibyte."""
    packer = zlib.compressobj(wbits=-15)
    first, block = (packer.compress(it) + packer.flush(zlib.Z_FULL_FLUSH) for it in (start, b" " * MIB))
    members = {"xl/workbook.xml": "<a/>", name: first + block * 1024 + packer.flush()}
    archive = bytearray(declaring(zipped(members, zipfile.ZIP_STORED), 1024))
    archive[archive.rindex(b"PK\1\2") + 10] = zipfile.ZIP_DEFLATED
    return bytes(archive)


def isx_of(size):
    return declaring(zipped({**MANIFEST, "a.pjb": PJB, "a.bin": ""}), size)


def many():
    return "<a/>" * (limits.MOST_ELEMENTS + 1)


def view(expression):
    return f"CREATE VIEW v AS SELECT {expression} AS x FROM t;"


REFUSED = {
    "members.zip": (lambda: listing(limits.MOST_ZIP_MEMBERS * 10), "100,000 files"),
    "listing.zip": (lambda: listing(1, limits.LARGEST_ZIP_LISTING), "list of files may be 64 MiB"),
    "expansion.zip": (lambda: declaring(zipped({"a.dsx": "x"}), GIB), "200 times its size"),
    "understated.zip": (lambda: understated("understated-member.sql", b"SELECT"), "damaged"),
    "bzip2.zip": (lambda: zipped({"a.sql": "x"}, zipfile.ZIP_BZIP2), "another method than Deflate"),
    "zips.zip": (lambda: zipped({"zips-member.zip": zipped({"a.sql": "x"})}), "zip inside a zip"),
    "archives.zip": (
        lambda: zipped({f"archives-member{it}.isx": isx_of(150 * MIB) for it in "ab"}),
        "200 times its size",
    ),
    "workbooks.zip": (
        lambda: zipped({"workbooks-member.xlsx": declaring(workbook(T=TERMS), GIB)}),
        "200 times its size",
    ),
    "large.isx": (lambda: in_design(" " * limits.LARGEST_ISX_MEMBER), "larger than 64 MiB"),
    "deep.isx": (lambda: in_design(nested("<a>", "</a>")), "256 deep"),
    "wide.isx": (lambda: in_design(many()), "1,000,000 elements"),
    "line.dsx": (lambda: in_dsx(f'A "{"x" * limits.LARGEST_DOCUMENT}"\n'), "larger than 32 MiB"),
    "deep.dsx": (lambda: in_dsx(nested("BEGIN A\nBEGIN B\n", "END B\nEND A\n")), "256 deep"),
    "wide.dsx": (lambda: in_dsx("BEGIN DSSUBRECORD\nEND DSSUBRECORD\n" * 900_000), "500,000 records"),
    "deep.xml": (lambda: in_xml(nested("<Collection><SubRecord>", "</SubRecord></Collection>")), "inside"),
    "wide.xml": (lambda: in_xml("<Property/>" * (limits.MOST_ELEMENTS + 1)), "1,000,000 elements"),
    "deep-run.xml": (lambda: RUN.format(nested("<a>", "</a>")), "256 deep"),
    "wide-run.xml": (lambda: RUN.format(many()), "1,000,000 elements"),
    "deep-fix.json": (lambda: '{\n  "headwater_fix": ' + nested("[", "]"), "not a fix"),
    "large.sql": (lambda: "-" * (limits.LARGEST_DOCUMENT + 1), "32 MiB at most"),
    "large.csv": (lambda: "Term,Definition\n" + "a,b\n" * (limits.LARGEST_GLOSSARY // 4), "50 MiB at most"),
    "rows.csv": (lambda: "Term,Definition\n" + "a,b\n" * limits.MOST_ROWS, "200,000 rows"),
    "columns.csv": (lambda: "Term,Definition\n" + "a," * 10_000_000, "1,000 columns"),
    "deep-terms.xml": (lambda: ibm_xml(nested("<a>", "</a>")), "256 deep"),
    "wide-terms.xml": (lambda: ibm_xml(many()), "1,000,000 elements"),
    "large.xlsx": (lambda: declaring(workbook(T=TERMS), limits.LARGEST_WORKBOOK), "200 MiB at most"),
    "understated.xlsx": (lambda: understated("xl/a.xml", b"<a>"), "damaged"),
    "repeating.xlsx": (repeating, "200 MiB at most"),
    "far.xlsx": (lambda: in_sheet(b'r="A3"', b'r="XFD1000000"'), "20,000,000 cells"),
    "far-row.xlsx": (
        lambda: in_sheet(b"</sheetData>", b'<row r="900000000"><c><v>1</v></c></row></sheetData>'),
        "20,000,000 cells",
    ),
    "far-spaced.xlsx": (lambda: in_sheet(b'r="A3"', b'x=">" r = "XFD1000000"'), "20,000,000 cells"),
}
# The rest of such a document is still read.
LEFT_AS_GAPS = {
    "long.sql": (lambda: view(f"'{'x' * limits.LONGEST_STATEMENT}'"), "longer than 2,000,000 characters"),
    "deep.sql": (lambda: view(nested("(", ")", 5000, "a")), "nested more than 200 deep"),
    "signs.sql": (lambda: view("NOT " * 20_000 + "a"), "nested too deeply"),
    "blocks.sql": (lambda: nested("BEGIN\n", "END;\n", 3000, "DELETE FROM t;\n"), "more than 60 deep"),
    "expression.dsx": (lambda: export(job(nested("(", ")", inside="i.A"))), "nested too deeply"),
}
