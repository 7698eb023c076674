"""How the dialects' scripts and procedural languages differ."""

from dataclasses import dataclass, replace

from lineage.sql.dialects import GENERIC


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True, slots=True)
class Grammar:
    client: str = ""
    """The program that runs such scripts, which has its own directives and placeholders."""
    declare_section: bool = False
    """One DECLARE opens all the declarations before a BEGIN."""
    quoted_bodies: bool = False
    """A routine's body is a string, `$$` quotes exist, and `$1` is the first parameter."""
    blocks_in_scripts: bool = True
    """Outside a routine, BEGIN opens a block and not a transaction."""
    optional_semicolons: bool = False
    """T-SQL: also, IF and WHILE govern one statement, and a variable lasts for its batch."""
    bare_calls: bool = False
    """A procedure is called by its name alone."""
    execute_calls: bool = False
    """EXECUTE is followed by a routine's name, not by a string."""
    concatenation: str = "||"


_PLSQL = Grammar("sqlplus", declare_section=True, bare_calls=True, execute_calls=True)
_PLPGSQL = Grammar("psql", declare_section=True, quoted_bodies=True, blocks_in_scripts=False)
_TSQL = Grammar("sqlcmd", optional_semicolons=True, execute_calls=True, concatenation="+")
_GRAMMARS = {
    "oracle": _PLSQL,
    GENERIC: replace(_PLSQL, client=""),
    "db2": Grammar("clp", bare_calls=True),
    "teradata": Grammar("bteq", execute_calls=True),
    "snowflake": Grammar("snowsql", declare_section=True, quoted_bodies=True),
    **dict.fromkeys(["tsql", "fabric"], _TSQL),
    **dict.fromkeys(["postgres", "greenplum", "netezza", "redshift", "materialize", "risingwave"], _PLPGSQL),
    **dict.fromkeys(["mysql", "singlestore", "doris", "starrocks"], Grammar("mysql")),
    **dict.fromkeys(["hive", "spark", "spark2", "databricks"], Grammar("hive")),
}


def grammar_of(dialect: str) -> Grammar:
    return _GRAMMARS.get(dialect, Grammar())
