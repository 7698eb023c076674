"""Writes DataStage DSX exports, for the sample estate, tests and benchmarks.

job = Job("LoadSales", parameters=[Parameter("Out", "/data/out")])
orders = job.database("Orders", Connection(ORACLE, "ODS"), table="FIN.ORDERS")
net = job.transformer("Net", ["svNet decimal(18,2) = read.GROSS - read.TAX"])
read = job.link(orders, net, "read", ["ID integer key", "GROSS decimal(18,2)", "TAX decimal(18,2)"])
sales = job.file("Sales", "#Out#/sales.csv")
job.link(net, sales, "write", [*read.copy("ID"), "NET = svNet"], constraint="svNet > 0")
write_dsx(Path("sales.dsx"), [job])
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from headwater.sample.dsx_connectors import DB2, ODBC, ORACLE, Connection
from headwater.sample.dsx_design import (
    Column,
    Container,
    Job,
    Link,
    LinkType,
    Parameter,
    ParameterSet,
    ParameterType,
    Routine,
    Stage,
    TableDefinition,
)
from headwater.sample.dsx_records import (
    container_block,
    job_block,
    parameter_set_block,
    routine_block,
    table_definition_block,
)
from headwater.sample.dsx_sequences import Sequence, Trigger, sequence_block
from headwater.sample.dsx_syntax import block, fields, keys, nested

__all__ = [
    "DB2",
    "ODBC",
    "ORACLE",
    "Column",
    "Connection",
    "Container",
    "Exportable",
    "Job",
    "Link",
    "LinkType",
    "Parameter",
    "ParameterSet",
    "ParameterType",
    "Routine",
    "Sequence",
    "Stage",
    "TableDefinition",
    "Trigger",
    "dsx_chunks",
    "keys",
    "nested",
    "write_dsx",
]

Exportable = Job | Sequence | Routine | ParameterSet | TableDefinition


def dsx_chunks(items: Iterable[Exportable], *, host: str = "etlhost", project: str = "dw") -> Iterator[bytes]:
    """The header and then each item, as the Windows client saves them: CP1252, with CRLF."""
    header = {
        "CharacterSet": "CP1252",
        "ExportingTool": "IBM InfoSphere DataStage Export",
        "ToolVersion": "8",
        "ServerName": host,
        "ToolInstanceID": project,
        "MDISVersion": "1.0",
        "Date": "2025-10-06",
        "Time": "18.30.00",
        "ServerVersion": "11.7",
    }
    yield _encode(block("HEADER", fields(header)))
    for item in items:
        yield _encode(_block(item))


def write_dsx(path: Path, items: Iterable[Exportable], *, host: str = "etlhost", project: str = "dw") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as export:
        export.writelines(dsx_chunks(items, host=host, project=project))
    return path


def _block(item: Exportable) -> list[str]:
    match item:
        case Container():
            return container_block(item)
        case Sequence():
            return sequence_block(item)
        case Routine():
            return routine_block(item)
        case Job():
            return job_block(item)
        case ParameterSet():
            return parameter_set_block(item)
        case TableDefinition():
            return table_definition_block(item)


def _encode(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).replace("\n", "\r\n").encode("cp1252")
