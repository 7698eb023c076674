"""OpenLineage's naming conventions, both ways: a namespace and a name, and the place that they mean."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote


class Database(NamedTuple):
    dialect: str
    port: str = ""
    # Its names are `database.table`, which we hold as a schema and a table under the server.
    has_two_levels: bool = False


DATABASES = {
    "oracle": Database("oracle", "1521"),
    "db2": Database("db2", "50000"),
    "postgres": Database("postgres", "5432"),
    "postgresql": Database("postgres", "5432"),
    "mssql": Database("tsql", "1433"),
    "sqlserver": Database("tsql", "1433"),
    "mysql": Database("mysql", "3306", True),
    "hive": Database("hive", "9083", True),
    "teradata": Database("teradata", "1025", True),
    "awsathena": Database("athena"),
    "redshift": Database("redshift", "5439"),
    "unitycatalog": Database("databricks"),
    **{it: Database(it) for it in ("snowflake", "bigquery", "netezza", "greenplum", "trino", "duckdb")},
    "odbc": Database(""),
}
QUEUES = ("kafka", "pubsub", "pulsar", "kinesis", "amqp", "queue")
# Other tools name these by their host or bucket alone.
HOSTS = ("file", "hdfs", "webhdfs", "s3", "s3a", "s3n", "ftp", "sftp")
# These keep their scheme, since two clouds may each have a bucket of one name.
STORES = ("gs", "abfss", "wasbs", "dbfs", "box", "filenet", "mssharepoint", "inmemory", "http", "https")
SAME_STORE = {"gcs": "gs", "abfs": "abfss", "wasb": "wasbs"}
LOCAL = "localhost"
# For assets that no convention covers. The namespace lists their types, and the name is their path.
OWN = "headwater"
_NAMESPACE = re.compile(r"(?:jdbc:)?([a-z][\w+.-]*):(?://([^/;]*))?(/[^;]*)?(?:;.*)?", re.IGNORECASE)
_PART = re.compile(r'"((?:[^"]|"")+)"(?=\.|$)|`([^`]+)`(?=\.|$)|([^.]+)')


class Place(NamedTuple):
    # table, file, queue or own
    kind: str
    # A connection, a host, a queue manager, or the types along an own path.
    server: str
    # A table's ends with its schema and name.
    path: tuple[str, ...]
    dialect: str = ""
    # As it was spelled.
    namespace: str = ""

    @property
    def key(self) -> str:
        path = "/".join(self.path)
        return f"{self.kind} {self.server.casefold()} {path.casefold() if self.kind == 'table' else path}"


def place_of(namespace: str, name: str, is_table: bool = False) -> Place:
    match = _NAMESPACE.fullmatch(namespace)
    scheme, authority, folder = match.groups("") if match else (namespace, "", "")
    scheme = SAME_STORE.get(scheme.lower(), scheme.lower())
    address = authority.rpartition("@")[2]
    host = unquote(re.sub(r":\d+$", "", address))
    if scheme == OWN and authority:
        return Place("own", unquote(authority), tuple(map(unquote, name.split("/"))))
    if scheme in QUEUES and not is_table:
        return Place("queue", unquote(address) or scheme, (name,), "", namespace)
    if scheme.startswith("arn:aws:glue") or scheme == "azurekusto":
        return Place("table", namespace, tuple(name.removeprefix("table/").split("/", 1)), "", namespace)
    if is_table or scheme in DATABASES or (scheme not in (*HOSTS, *STORES) and "/" not in name):
        database = DATABASES.get(scheme, Database(""))
        server = unquote(address.removesuffix(f":{database.port}")) if scheme in DATABASES else ""
        parts = [
            (quoted.replace('""', '"') or ticked or bare) for quoted, ticked, bare in _PART.findall(name)
        ]
        # An Oracle service's name, or a Google project's, may hold dots.
        path = (".".join(parts[:-2]), *parts[-2:]) if len(parts) > 2 else tuple(parts or [name])
        server = f"{server}{folder.rstrip('/')}" if server else namespace
        return Place("table", server, path, database.dialect, namespace)
    if scheme != "file" or folder:
        name = "/" + "/".join(filter(None, (folder.strip("/"), name.strip("/"))))
    if scheme in HOSTS:
        server = host or (LOCAL if scheme == "file" else scheme)
    else:
        server = f"{scheme}://{authority}" if match else namespace
    return Place("file", server, (name,), "", namespace)


def table_name(database: str, schema: str, table: str, dialect: str) -> tuple[str, str]:
    scheme = next((name for name, it in DATABASES.items() if it.dialect == dialect), "odbc")
    parts = (schema, table) if DATABASES[scheme].has_two_levels else (database, schema, table)
    quoted = ('"{}"'.format(it.replace('"', '""')) if re.search(r'[."`]', it) else it for it in parts)
    return scheme if scheme == "bigquery" else f"{scheme}://{quote(database, '')}", ".".join(quoted)


def file_name(host: str, path: str) -> tuple[str, str]:
    if host.partition("://")[0] in STORES and "://" in host and path.startswith("/"):
        return host, path[1:] or path
    return f"file://{quote(host, '')}", path


def queue_name(manager: str, queue: str) -> tuple[str, str]:
    return f"queue://{quote(manager, ':,')}", queue


def own_name(types: Sequence[str], path: Sequence[str]) -> tuple[str, str]:
    """The last of the types is that of its columns."""
    return f"{OWN}://{quote('|'.join(types), '')}", "/".join(quote(it, " ") for it in path)
