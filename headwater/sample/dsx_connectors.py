"""The properties of the Oracle, DB2 and ODBC connectors, which keep their settings in an XML document."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Vendor:
    name: str
    variant: str
    library: str
    database_element: str

    @property
    def stage_type(self) -> str:
        return f"{self.name}PX"


ORACLE = Vendor("OracleConnector", "11", "ccora11g", "Server")
DB2 = Vendor("DB2Connector", "9.1", "ccdb2", "Database")
ODBC = Vendor("ODBCConnector", "3.5", "ccodbc", "DataSource")

_TUNING: dict[str, str | int] = {
    "Transaction/RecordCount": 2000,
    "Session/IsolationLevel": 1,
    "Session/ArraySize": 2000,
    "Session/SchemaReconciliation/FailOnSizeMismatch": 1,
    "Session/SchemaReconciliation/FailOnTypeMismatch": 1,
    "Session/PassLobLocator": 0,
    "LimitRows": 0,
}


@dataclass(frozen=True)
class Connection:
    vendor: Vendor
    database: str
    user: str = "etl"
    password: str = ""


@dataclass(frozen=True)
class Connector:
    connection: Connection
    table: str | None
    sql: str | None
    usage: Mapping[str, str | int]

    def pin_properties(self) -> dict[str, str]:
        vendor = self.connection.vendor
        return {
            "VariantName": vendor.variant,
            "VariantLibrary": vendor.library,
            "VariantVersion": "1.0",
            "RejectFromLink": "-1",
            "RejectThreshold": "0",
            "RejectNumber": "0",
            "RejectUsesPercentage": "false",
            "ConnectorName": vendor.name,
        }

    def stage_properties(self, *, writes: bool) -> dict[str, str]:
        return {
            **self.pin_properties(),
            "Orientation": "link",
            "Engine": "EE",
            "Context": "target" if writes else "source",
            "ConnectionString": f"/Connection/{self.connection.vendor.database_element}",
            "Username": "/Connection/Username",
            "Password": "/Connection/Password",
            "XMLProperties": self.xml(writes=writes),
        }

    def xml(self, *, writes: bool) -> str:
        connection = self.connection
        login = {
            connection.vendor.database_element: connection.database,
            "Username": connection.user,
            "Password": connection.password,
        }
        usage = {
            "WriteMode": 0 if writes else None,
            "GenerateSQL": int(self.sql is None),
            "TableName": self.table,
            "EnableQuotedIDs": 0,
            "SQL/InsertStatement" if writes else "SQL/SelectStatement": self.sql,
            "TableAction": 0 if writes else None,
            "BeforeAfter": int(any(path.startswith("BeforeAfter/") for path in self.usage)),
            **_TUNING,
            **self.usage,
        }
        return (
            "<?xml version='1.0' encoding='UTF-16'?><Properties version='1.1'><Common>"
            f"<Context type='int'>{2 if writes else 1}</Context>"
            f"<Variant type='string'>{connection.vendor.variant}</Variant>"
            "<DescriptorVersion type='string'>1.0</DescriptorVersion>"
            "<PartitionType type='int'>-1</PartitionType><RCP type='int'>0</RCP></Common>"
            f"<Connection>{_elements(login)}</Connection><Usage>{_elements(usage)}</Usage></Properties >"
        )


def _elements(values: Mapping[str, str | int | None]) -> str:
    """Elements from their paths. One may have both its own text and children."""
    children: dict[str, dict[str, str | int | None]] = {}
    for path, value in values.items():
        if value is not None:
            tag, _, rest = path.partition("/")
            children.setdefault(tag, {}).update({rest: value} if rest else {})
    return "".join(
        f"{_opening(tag, values.get(tag))}{_elements(below)}</{tag}>" for tag, below in children.items()
    )


def _opening(tag: str, value: str | int | None) -> str:
    if value is None:
        return f"<{tag}>"
    if isinstance(value, int):
        return f"<{tag} type='int'><![CDATA[{value}]]>"
    kind = "protectedstring" if tag == "Password" and value.startswith("{iisenc}") else "string"
    return f"<{tag} modified='1' type='{kind}'><![CDATA[{value}]]>"
