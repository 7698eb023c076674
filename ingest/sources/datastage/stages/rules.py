"""One row for each type of stage."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ingest.sources.datastage.stages import processing
from ingest.sources.datastage.stages.databases import Connector, UntracedDatabase
from ingest.sources.datastage.stages.files import trace_file
from ingest.sources.datastage.stages.rejects import declare_reject_columns
from ingest.sources.datastage.stages.transformer import trace_transformer
from ingest.sources.datastage.tracing import StageTrace
from lineage.sql import GENERIC


class Rule(NamedTuple):
    label: str
    # Picks the stage's icon.
    kind: str
    trace: Callable[[StageTrace], None] = processing.trace_unknown


_CONNECTORS = {
    "OracleConnector": Rule("Oracle connector", "database", Connector("oracle", ("Server",))),
    "DB2Connector": Rule("DB2 connector", "database", Connector("db2", ("Database",))),
    "ODBCConnector": Rule("ODBC connector", "database", Connector(GENERIC, ("DataSource",))),
    "TeradataConnector": Rule("Teradata connector", "database", UntracedDatabase("teradata")),
    "NetezzaConnector": Rule("Netezza connector", "database", UntracedDatabase("netezza")),
    "JDBCConnector": Rule("JDBC connector", "database", UntracedDatabase(GENERIC)),
}

RULES: dict[str, Rule] = {
    **_CONNECTORS,
    **{f"{name}PX": rule for name, rule in _CONNECTORS.items()},
    "PxOracle": Rule("Oracle Enterprise", "database", UntracedDatabase("oracle")),
    "PxDB2": Rule("DB2 Enterprise", "database", UntracedDatabase("db2")),
    "Pxsqlsvr": Rule("SQL Server Enterprise", "database", UntracedDatabase("tsql")),
    "TDMLoadPX": Rule("Teradata MultiLoad", "database", UntracedDatabase("teradata")),
    "PxSequentialFile": Rule("Sequential File", "file", trace_file),
    "CSeqFileStage": Rule("Sequential File", "file", trace_file),
    "CHashedFileStage": Rule("Hashed File", "file", trace_file),
    "PxDataSet": Rule("Data Set", "dataset", trace_file),
    "PxFileSet": Rule("File Set", "dataset", trace_file),
    "CTransformerStage": Rule("Transformer", "transformer", trace_transformer),
    "PxSVTransformer": Rule("BASIC Transformer", "transformer", trace_transformer),
    "PxJoin": Rule("Join", "join", processing.trace_join),
    "PxMerge": Rule("Merge", "merge", processing.trace_join),
    "PxLookup": Rule("Lookup", "lookup", processing.trace_lookup),
    "PxFunnel": Rule("Funnel", "funnel", processing.trace_copy),
    "PxAggregator": Rule("Aggregator", "aggregator", processing.trace_aggregator),
    "PxFilter": Rule("Filter", "filter", processing.trace_filter),
    "PxSort": Rule("Sort", "sort", processing.trace_sort),
    "PxRemDup": Rule("Remove Duplicates", "dedupe", processing.trace_dedupe),
    "PxChangeCapture": Rule("Change Capture", "change_capture", processing.trace_change_capture),
    "PxCopy": Rule("Copy", "copy", processing.trace_copy),
    "PxHead": Rule("Head", "sample", processing.trace_copy),
    "PxTail": Rule("Tail", "sample", processing.trace_copy),
    "PxSample": Rule("Sample", "sample", processing.trace_copy),
    "PxPeek": Rule("Peek", "sample", processing.trace_copy),
    "PxRowGenerator": Rule("Row Generator", "generator", processing.trace_generator),
    "PxColumnGenerator": Rule("Column Generator", "generator", processing.trace_generator),
    "PxSurrogateKeyGenerator": Rule("Surrogate Key Generator", "generator", processing.trace_generator),
    "PxModify": Rule("Modify", "modify"),
    "PxPivot": Rule("Pivot Enterprise", "pivot"),
    "PivotPX": Rule("Pivot", "pivot"),
    "CContainerStage": Rule("Container", "container"),
    "CContainerView": Rule("Container boundary", "container"),
}


def trace_stage(trace: StageTrace, rule: Rule) -> None:
    """Stages are traced after those that feed them. Columns that this adds to links, it defines too."""
    declare_reject_columns(trace.stage)
    rule.trace(trace)
    processing.trace_link_sorts(trace)


def rule_for(stage_type: str) -> Rule:
    if stage_type in RULES:
        return RULES[stage_type]
    if "Connector" in stage_type:
        return Rule(stage_type, "custom", UntracedDatabase(GENERIC))
    return Rule(stage_type, "custom")
