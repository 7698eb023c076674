"""A good file of every kind that Headwater reads, for tests that spoil them."""

import io
import re
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

from headwater.sample import SQL_SOURCES, write_estate
from ingest.sources.mappings.fixes import KINDS, fix_text
from ingest.sources.mappings.manual import HEADINGS
from tests.support import links, rules
from tests.support.glossary_files import ibm_xml, workbook

TESTS = Path(__file__).parents[1]
PJB = (TESTS / "ingest/sources/datastage/handwritten.pjb").read_bytes()
MANIFEST = {"META-INF/IS-MANIFEST.MF": "<Manifest/>"}
TERMS = [
    ["Term", "Category", "Definition", "Status", "Synonyms", "Steward", "Assigned assets"],
    ["Net", "Finance>>Sales", "After tax", "Standard", "Nett", "Finance office", "FIN.INVOICE.NET"],
    ["Tax", "Finance", '"VAT"', "Candidate", "", "", "INVOICE.TAX; OLD.INVOICE"],
]
IBM_CSV = """+++ Category - begin +++
Name,Parent Category,Short Description
Sales,Finance,What is sold
+++ Category - end +++
+++ Term - begin +++
Name,Parent Category,Status,Related Terms,Assigned Assets
Net,Finance>>Sales,STANDARD,[Finance>>Tax],[host>>DW>>FIN>>INVOICE>>NET]
+++ Term - end +++
"""
IBM_XML = """<categories><category name="Finance" rid="c1"/></categories>
<terms><term name="Net" status="STANDARD" shortDescription="After tax"><parentCategory identity="Finance"/>
<relatedTerms><termRef identity="Finance::Tax"/></relatedTerms><steward type="USER" userName="fin"/>
<assignedAssets><columnRef host="h" database="DW" schema="FIN" table="INVOICE" column="NET"/></assignedAssets>
</term></terms>
<synonymGroups><synonymGroup><synonyms><termRef identity="Finance::Net"/><termRef identity="Tax"/></synonyms>
</synonymGroup></synonymGroups>"""
RULE_FILES = {
    **rules.rule_set(rules.rule(source='<endPoint class="Column" connection="Left" package="s"/>')),
    **rules.definition('<param name="x"/>', rules.rule(f"({rules.BY_NAMES}) OR source.Name != ${{x}}")),
    **rules.parameters(x="a"),
}


class Specimen(NamedTuple):
    name: str
    content: bytes
    options: dict[str, str]


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return buffer.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def files_below(folder, options):
    files = sorted(it for it in folder.rglob("*") if it.is_file())
    return [Specimen(it.relative_to(folder).as_posix(), it.read_bytes(), options) for it in files]


def specimens():
    """The sample estate, which every reader adds to, and what it has no example of."""
    with tempfile.TemporaryDirectory() as folder:
        write_estate(Path(folder))
        found = files_below(Path(folder), {})
    for folder, options in SQL_SOURCES.items():
        found += files_below(folder, options)
    for cases in sorted(TESTS.glob("lineage/sql/*/cases.txt")):
        for number, (dialect, sql) in enumerate(re.findall(r"(?m)^(\w+): (.*)", cases.read_text())):
            name = f"{cases.parent.name}/{number}.sql"
            found.append(Specimen(name, sql.replace("¶", "\n").encode(), {"dialect": dialect}))
    others = {
        "handwritten.dsx": (TESTS / "ingest/sources/datastage/handwritten.dsx").read_bytes(),
        "design.pjb": PJB,
        "designs.isx": zipped({**MANIFEST, "dw/Jobs/design.pjb": PJB}),
        "nested.zip": zipped({"a.isx": zipped({**MANIFEST, "design.pjb": PJB}), "terms.csv": IBM_CSV}),
        "mappings.csv": f'{";".join(HEADINGS)}\nJob/Stage;in;A;out;X;DIRECT;"Rounded"\n'.encode(),
        "terms.csv": "\n".join(map(",".join, TERMS)).encode(),
        "terms.xlsx": workbook(Terms=TERMS),
        "ibm.csv": IBM_CSV.encode(),
        "ibm.xml": ibm_xml(IBM_XML).encode(),
        **{name: text.encode() for name, text in RULE_FILES.items()},
        **{f"links/{name}": text.encode() for name, text in links.SPECIMENS.items()},
        **{f"{kind}.json": _fix(kind).encode() for kind in KINDS},
    }
    return found + [Specimen(name, content, {}) for name, content in others.items()]


def _fix(kind):
    special = {"path": ["Job", "Stage"], "names": ["live"], "edge": "direct", "dialect": "oracle", "asset": 1}
    names = f"{KINDS[kind].required} {KINDS[kind].optional}".split()
    return fix_text(kind, {name: special.get(name, "x") for name in names}, "admin")
