"""Links a table to the files or folders that hold its rows."""

from lineage.sql.names import TableName
from lineage.sql.script_results import FileName, Trouble
from lineage.sql.statements.cursor import Cursor
from lineage.sql.statements.files import file_at, file_named, read_file, write_file
from lineage.sql.statements.recorder import FileTable, place_of
from lineage.sql.statements.step import Step


def link_files(step: Step, table: TableName, options: Cursor, *, writable: bool) -> None:
    files = files_in(step, options)
    for file in files:
        step.moves_data = True
        step.recorder.lineage.locations.append((table, FileName(file.host, file.name.text, file.system)))
        if writable:
            write_file(step, file, step.reopen(table))
        else:
            read_file(step, file, table)
    if not files and options.has("EXECUTE", "SERVER") and not options.has("EXECUTE AS"):
        whole = [place_of(table)]
        message = f"The rows of {table} pass through a program or a server whose work is not known."
        step.gap(Trouble.DYNAMIC, str(table), message, [] if writable else whole, whole if writable else [])


def locate_schema(step: Step, cursor: Cursor) -> None:
    """Hive's CREATE DATABASE, with the folders in which its tables lie by default."""
    cursor.expect("CREATE")
    step.verb, step.moves_data = f"CREATE {cursor.expect('DATABASE', 'SCHEMA')}", False
    cursor.take("IF NOT EXISTS")
    schema = cursor.table().name
    for word in ("LOCATION", "MANAGEDLOCATION"):
        if location := cursor.after(word).string():
            file = file_named(location, "hdfs")
            step.recorder.lineage.schema_folders.append(
                (schema, FileName(file.host, file.name.text, file.system))
            )


def files_in(step: Step, options: Cursor) -> list[FileTable]:
    default_host = "hdfs" if step.facts.has_structs else ""
    # Some keep the location inside the brackets of another clause.
    for phrase in ("ORGANIZATION EXTERNAL", "USING", "WITH"):
        if (inner := options.after(phrase)).word() == "(" and (files := files_in(step, inner.group())):
            return files
    if (inner := options.after("OPTIONS")).word() == "(":
        for option in inner.group().items():
            if (option.string() or option.name().text).upper() in ("PATH", "FILENAME"):
                return [file_named(location, default_host) for location in option.strings()]
    rest = options.after("LOCATION", "DATAOBJECT", "EXTERNAL_LOCATION")
    rest.take("=")
    if rest.word() == "(":
        return [file_named(location) for location in rest.group().strings()]
    is_location = (
        rest.copy().string() is not None or rest.word().startswith("@") or rest.offset in step.text.parameters
    )
    return [file_at(step, rest, default_host)] if rest and is_location else []
