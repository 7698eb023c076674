"""The physical data object behind a Read, Write or Lookup, as the settings that the tracer asks for."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ingest.sources.informatica.developer.objects import Element, Objects, is_set, kind_of, members, text_of
from ingest.sources.informatica.developer.parameters import Parameters

MISSING_CONNECTION = "[missing_connection]"
_STATEMENTS = {"Pre SQL": "preSQL", "Post SQL": "postSQL", "Update Override": "updateOverride"}
# For each kind of transformation, what the tracer calls its table, folder and file.
_SETTINGS = {
    "SourceTx": ("Source Table Name", "Source file directory", "Source filename"),
    "TargetTx": ("Target Table Name", "Output file directory", "Output filename"),
    "LookupTx": ("Lookup table name", "Lookup source file directory", "Lookup source filename"),
}
ACCESSES = tuple(_SETTINGS)


@dataclass
class DataObject:
    # The tables, or the flat file.
    definitions: list[Element]
    settings: dict[str, str]
    # The stored column of each feature of its row, where that may have another name.
    columns: dict[Element, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)


def data_object(objects: Objects, parameters: Parameters, transformation: Element) -> DataObject | None:
    """None if it is neither relational nor a flat file."""
    operation, kind = objects.one(transformation, "dso"), kind_of(transformation)
    if operation is None or transformation.get("dsoName."):
        return None
    holders = (*objects.all(operation, "dataSource"), *operation.iterancestors())
    if (file := next((it for it in holders if kind_of(it) == "FlatByteDataSource"), None)) is not None:
        found: DataObject | None = _flat_file(parameters, kind, operation, file)
    else:
        found = _Relational(objects, parameters, kind, operation).read()
    if found and (is_set(transformation, "refreshSchemaAtRuntime") or is_set(transformation, "dynamicField")):
        found.doubts.append("its columns are settled as the mapping runs.")
    return found


def _flat_file(parameters: Parameters, kind: str, operation: Element, file: Element) -> DataObject:
    side, tag = ("target", "defaultWriterConfig") if kind == "TargetTx" else ("source", "defaultReaderConfig")
    configs = [*operation.iterfind("defaultConfigs/*"), *file.iterchildren(tag)]
    folder, name = (
        next(filter(None, (parameters.setting(it, f"{side}File{part}") for it in configs)), "")
        for part in ("Directory", "Name")
    )
    found = DataObject([file], {"extension": "File", _SETTINGS[kind][1]: folder, _SETTINGS[kind][2]: name})
    told = " ".join(f"{key!s} {value!s}" for it in configs for key, value in it.items() if "File" not in key)
    if not name or re.search(r"(?i)command|indirect|connect", told):
        found.doubts.append("its rows may go through a command, a list of files or another machine.")
    return found


class _Relational:
    def __init__(self, objects: Objects, parameters: Parameters, kind: str, operation: Element) -> None:
        self._objects, self._setting = objects, parameters.setting
        self._kind, self._operation = kind, operation
        records = members(operation, "RelationalRecordInstance")
        self._tables = {it: table for it in records for table in objects.all(it, "record")[:1]}
        self._fields = {
            feature: it
            for it in members(operation, "RelationalField")
            for feature in objects.all(it, "feature")
        }

    def read(self) -> DataObject | None:
        operation, setting = self._operation, self._setting
        query = setting(operation, "sqlQuery")
        # A simple query keeps the text of an earlier custom one.
        is_custom = bool(query) and text_of(operation, "queryMode").upper() not in ("", "SIMPLE")
        if not self._tables and not is_custom:
            return None
        settings = self._connection() | {label: setting(operation, it) for label, it in _STATEMENTS.items()}
        found = DataObject(list(self._tables.values()), settings)
        conditions = [text for it in ("joinCondition", "filterCondition") if (text := setting(operation, it))]
        where = "\nAND ".join(f"({it}\n)" if len(conditions) > 1 else it for it in conditions)
        if query and not is_custom:
            found.doubts.append("it holds a custom query that does not seem to be in use.")
        if is_custom or len(self._tables) > 1:
            settings["Sql Query"] = settings["Lookup Sql Override"] = (
                query if is_custom else self._joined(where)
            )
            if not is_custom and not setting(operation, "joinCondition"):
                found.doubts.append("it joins its tables by keys that are not followed.")
            return found
        (record,) = self._tables
        settings[_SETTINGS[self._kind][0]] = self._name(record)
        settings["Lookup Source Filter"] = where
        settings["Filter query"] = where and f"SELECT 1 FROM {self._from()} WHERE {where}"
        found.columns = {feature: self._column(it) for feature, it in self._fields.items()}
        return found

    def _connection(self) -> dict[str, str]:
        holders = [*self._operation.iterfind("defaultConfigs/*"), *self._tables.values()]
        names = (
            name
            for it in holders
            for name in (
                self._setting(it, "connectInfo") * ("connectInfo." in it.attrib),
                self._setting(it, "connectionName"),
            )
        )
        types = [text_of(self._operation, "typeSystem"), *(text_of(it, "connectionType") for it in holders)]
        return {
            "connection": next(filter(None, names), MISSING_CONNECTION),
            "database type": " ".join(types).casefold().replace("sqlserver", "sql server"),
        }

    def _name(self, record: Element) -> str:
        table, setting = self._tables[record], self._setting
        owner = setting(record, "ownerName") or setting(self._operation, "tableNamePrefix")
        name = setting(record, "physicalName") or setting(table, "physicalName") or text_of(table)
        return ".".join(map(_quoted, filter(None, (owner or setting(table, "ownerName"), name))))

    def _from(self) -> str:
        return ", ".join(f"{self._name(it)} {self._alias(it)}" for it in self._tables)

    def _alias(self, record: Element | None) -> str:
        return _quoted(text_of(record) or text_of(self._objects.one(record, "record")))

    def _column(self, field: Element) -> str:
        return text_of(self._objects.one(field, "column")) or text_of(field)

    def _joined(self, where: str) -> str:
        """The query that the tool builds for several tables, in the order of the row."""
        features = (it for it in members(self._operation, "StructuralFeature") if it in self._fields)
        items = (
            f"{self._alias(self._objects.one(field, 'recordInstance'))}.{_quoted(self._column(field))}"
            f" AS {_quoted(text_of(feature))}"
            for feature in features
            for field in [self._fields[feature]]
        )
        return f"SELECT {', '.join(items)}\nFROM {self._from()}" + f"\nWHERE {where}" * bool(where)


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"[\w$#.]+", name) else '"{}"'.format(name.strip('"'))
