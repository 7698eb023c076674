"""Prints the share of a folder's data-moving SQL statements that are understood, and what failed."""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from lineage.sql import DIALECTS, TableName
from lineage.sql.script import trace_script
from lineage.sql.script_results import RoutineName, ScriptLineage, Trouble


class FolderCatalog:
    """What the folder's files define. A name with no schema matches one in any schema."""

    def __init__(self, scripts: Sequence[ScriptLineage] = ()) -> None:
        self._columns: dict[str, list[str]] = {}
        self._routines: dict[str, list[tuple[RoutineName, str]]] = defaultdict(list)
        for script in scripts:
            for table in filter(lambda table: table.complete, script.tables):
                for key in (self.identify(table.name), table.name.name.text.upper()):
                    self._columns[key] = [column.name.text for column in table.columns]
            for routine in script.routines:
                self._routines[routine.name.name.name.text.upper()].append((routine.name, routine.source))

    def identify(self, table: TableName) -> str:
        return str(table).upper()

    def columns(self, table: TableName) -> Sequence[str] | None:
        return self._columns.get(self.identify(table))

    def routines(self, name: TableName) -> Sequence[tuple[RoutineName, str]]:
        def fits(routine: RoutineName) -> bool:
            holder = routine.package or routine.name.schema
            return not (name.schema and holder) or name.schema.text.upper() == holder.text.upper()

        return [pair for pair in self._routines.get(name.name.text.upper(), ()) if fits(pair[0])]

    def parameter(self, name: str) -> None:
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dialect", required=True, choices=sorted(DIALECTS))
    options = parser.parse_args()
    paths = sorted(path for path in options.folder.rglob("*") if path.suffix.lower() in (".sql", ".hql"))
    texts = {path: path.read_text(encoding="utf-8", errors="replace") for path in paths}
    catalog = FolderCatalog([trace_script(text, options.dialect, FolderCatalog()) for text in texts.values()])
    understood: list[bool] = []
    failures: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for path, text in texts.items():
        lineage = trace_script(text, options.dialect, catalog)
        understood += [statement.understood for statement in lineage.statements if statement.moves_data]
        for gap in lineage.gaps:
            if gap.trouble in (Trouble.UNPARSED, Trouble.DYNAMIC):
                kind = f"{gap.trouble}: {re.sub(r':.*', '.', gap.message)}"
                failures[kind] += 1
                examples.setdefault(kind, f"{path.relative_to(options.folder)}:{gap.line}")
    share = sum(understood) / max(len(understood), 1)
    print(f"{len(paths)} files: {sum(understood):,} of {len(understood):,} understood ({share:.1%})")
    for kind, count in failures.most_common(15):
        print(f"{count:6}  {kind}  ({examples[kind]})")


if __name__ == "__main__":
    main()
