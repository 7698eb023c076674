"""Columns and stage variables as DSX subrecords."""

import re

from headwater.sample.dsx_design import Column, Stage
from headwater.sample.dsx_syntax import Fields, zeros

_SQL_TYPES = {
    "char": 1,
    "decimal": 3,
    "integer": 4,
    "smallint": 5,
    "double": 8,
    "date": 9,
    "time": 10,
    "timestamp": 11,
    "varchar": 12,
    "bigint": -5,
    "tinyint": -6,
}
_LAYOUT = {
    **zeros("AllowCRLF LevelNo Occurs PadNulls SignOption SortingOrder ArrayHandling SyncIndicator"),
    "PadChar": "",
}
_TRAILER = zeros("ExtendedPrecision TaggedSubrec OccursVarying")
_STRING_OR_NAME = re.compile(r""""[^"]*"|'[^']*'|([\w$.]+)""")


def source_columns(expression: str | None, stage: Stage) -> str | None:
    """The input columns that an expression names, as the Designer lists them beside it."""
    if not expression:
        return None
    links = [link.name for link in stage.inputs]
    if stage.type == "PxFunnel":
        return ";".join(f"{link}.{expression}" for link in links)
    names = dict.fromkeys(_STRING_OR_NAME.findall(expression))
    return ";".join(name for name in names if name.rpartition(".")[0] in links) or None


def _variables_used(expression: str | None, stage: Stage) -> str | None:
    names = _STRING_OR_NAME.findall(expression or "")
    return ";".join(variable.name for variable in stage.variables if variable.name in names) or None


def link_column(column: Column, source: Stage, target: Stage) -> Fields:
    return {
        **_declaration(column),
        "Derivation": column.derivation,
        "Group": 0,
        "ParsedDerivation": column.derivation,
        "SourceColumn": column.source_column or source_columns(column.derivation, source),
        "StageVars": _variables_used(column.derivation, source),
        "KeyExpression": column.lookup_key,
        "SortKey": 0,
        "SortType": 0,
        "TableDef": column.table_definition,
        **_LAYOUT,
        "ColumnReference": column.table_definition and column.name,
        **_TRAILER,
        "PKeyParsedDerivation": column.lookup_key,
        "PKeySourceColumn": source_columns(column.lookup_key, target),
        "PKeyIsCaseless": 0,
        "SCDPurpose": 0,
    }


def defined_column(column: Column) -> Fields:
    return {**_declaration(column), **_LAYOUT, **_TRAILER}


def stage_variable(variable: Column, stage: Stage) -> Fields:
    code, precision, scale = _sql_type(variable)
    return {
        "Name": variable.name,
        "Description": variable.description,
        "Expression": variable.derivation,
        "SqlType": code,
        "ParsedExpression": variable.derivation,
        "SourceColumn": source_columns(variable.derivation, stage),
        "StageVars": _variables_used(variable.derivation, stage),
        "Precision": precision,
        "ColScale": scale,
        "ExtendedPrecision": 0,
    }


def _declaration(column: Column) -> Fields:
    code, precision, scale = _sql_type(column)
    return {
        "Name": column.name,
        "Description": column.description,
        "SqlType": code,
        "Precision": precision,
        "Scale": scale,
        "Nullable": int(column.nullable),
        "KeyPosition": int(column.key),
        "DisplaySize": 0,
    }


def _sql_type(column: Column) -> tuple[int, str, str]:
    name, precision, scale, *_ = [*re.findall(r"\w+", column.type), "0", "0"]
    return _SQL_TYPES[name], precision, scale
