"""What all of the bank's jobs share: the engine, connections, folders and canvas conventions."""

from collections.abc import Iterable
from pathlib import Path

from headwater.sample.dsx_writer import (
    DB2,
    ODBC,
    ORACLE,
    Connection,
    Exportable,
    Job,
    Parameter,
    ParameterSet,
    ParameterType,
    write_dsx,
)
from headwater.sample.xml_writer import write_xml

PASSWORDS = {
    "encrypted parameter": "fake-core-password",
    "plain parameter": "fake-planning-password",
    "encrypted connector property, repeated in generated code": "fake-ledger-password",
    "plain connector property, repeated in generated code": "fake-treasury-password",
    "encrypted parameter that most jobs use": "fake-warehouse-password",
    "encrypted environment variable": "fake-feed-password",
    "SAS library": "fake-sas-password",
}
"""Every password in the estate, by where it sits. None may survive an import."""

_CORE_SECRET, _PLANNING_SECRET, _LEDGER_SECRET, _TREASURY_SECRET, _WAREHOUSE_SECRET, _FEED_SECRET, *_ = (
    PASSWORDS.values()
)

ENGINE, PROJECT = "ETLPROD", "LARKFIELD_FINANCE"
CARD_FEED = "/data/cards/incoming"

CONNECTIONS = ParameterSet(
    "psDatabases",
    [
        Parameter("CoreServer", "COREBANK", prompt="Core banking service name"),
        Parameter("CoreUser", "ETL_READER", prompt="Core banking user"),
        Parameter(
            "CorePassword", "{iisenc}" + _CORE_SECRET, ParameterType.ENCRYPTED, "Core banking password"
        ),
        Parameter("PlanningDsn", "PLANNING", prompt="Planning system DSN"),
        Parameter("PlanningUser", "etl_reader", prompt="Planning system user"),
        Parameter("PlanningPassword", _PLANNING_SECRET, prompt="Planning system password"),
        Parameter("DwServer", "FINDW", prompt="Warehouse service name"),
        Parameter("DwUser", "ETL_LOADER", prompt="Warehouse user"),
        Parameter(
            "DwPassword", "{iisenc}" + _WAREHOUSE_SECRET, ParameterType.ENCRYPTED, "Warehouse password"
        ),
    ],
    description="Production database connections.",
)
FOLDERS = ParameterSet(
    "psFolders",
    [
        Parameter("Landing", "/data/finance/landing", ParameterType.PATH, "Extracts and incoming files"),
        Parameter("Work", "/data/finance/work", ParameterType.PATH, "Data sets passed between jobs"),
        Parameter("Rejects", "/data/finance/rejects", ParameterType.PATH, "Rows held for review"),
        Parameter("Outbound", "/data/finance/outbound", ParameterType.PATH, "Files for other teams"),
    ],
    description="Production folders on the engine.",
)
BUSINESS_DATE = Parameter("pBusinessDate", "2025-09-30", prompt="Business date (YYYY-MM-DD)")
FISCAL_YEAR = Parameter("pFiscalYear", "2025", ParameterType.INTEGER, "Fiscal year")

CORE = Connection(ORACLE, "#psDatabases.CoreServer#", "#psDatabases.CoreUser#", "#psDatabases.CorePassword#")
WAREHOUSE = Connection(ORACLE, "#psDatabases.DwServer#", "#psDatabases.DwUser#", "#psDatabases.DwPassword#")
PLANNING = Connection(
    ODBC, "#psDatabases.PlanningDsn#", "#psDatabases.PlanningUser#", "#psDatabases.PlanningPassword#"
)
LEDGER = Connection(DB2, "LEDGER", "etlread", "{iisenc}" + _LEDGER_SECRET)
TREASURY = Connection(ODBC, "TREASURY", "etl_reader", _TREASURY_SECRET)

TRUNCATE_FIRST = {"TableAction": 3}

_DSPARAMS = rf"""[EnvVarDefns]
CARD_FEED_DIR\User Defined\-1\DirPath\\0\Project\Where the card processor delivers\
CARD_FEED_LOGIN\User Defined\-1\Encrypted\\0\Project\Login to the card processor\
APT_CONFIG_FILE\Parallel\3\FilePath\/opt/etl/four_nodes.apt\3\Project\Configuration file\
[EnvVarValues]
"CARD_FEED_DIR"\1\"{CARD_FEED}"
"CARD_FEED_LOGIN"\1\"{_FEED_SECRET}"
"""
_DATA_SOURCES = """\
[PLANNING]
Type=MSSQL
Server_Name=planning-db
Database_Name=PLANNING

[TREASURY]
Type=MSSQL
Server_Name=treasury-db
Database_Name=TREASURY
"""


def new_job(name: str, area: str, description: str, *parameters: Parameter) -> Job:
    return Job(name, f"Jobs\\{area}", description, [CONNECTIONS, FOLDERS, *parameters], "2025-09-18 14.20.00")


def cell(column: int, row: int = 0) -> tuple[int, int]:
    """A place on the canvas's grid, below the annotation that heads it."""
    return 72 + 216 * column, 120 + 144 * row


def export(folder: Path, name: str, items: Iterable[Exportable]) -> Path:
    write = write_xml if name.endswith(".xml") else write_dsx
    return write(folder / "datastage" / name, items, host=ENGINE, project=PROJECT)


def save(folder: Path, name: str, text: str) -> Path:
    path = folder / "datastage" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def write(folder: Path) -> list[Path]:
    return [
        export(folder, "shared/parameter_sets.dsx", [CONNECTIONS, FOLDERS]),
        save(folder, "shared/DSParams", _DSPARAMS),
        save(folder, "shared/odbcConnectionDefinition.ini", _DATA_SOURCES),
    ]
