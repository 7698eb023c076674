"""A catalog in the test database, driven as the commands drive it."""

import io
from functools import partial
from pathlib import Path

from catalog.models import Content, Revision
from catalog.search import named
from ingest.files import InputFile, files_at
from ingest.models import Import
from ingest.queue import import_now
from lineage.exports import all_assets, all_edges
from lineage.gaps import describe_causes, ranked_causes
from lineage.report import Question, lineage_report
from lineage.vocabulary import Direction, Level


def short(asset, parts=2):
    return ".".join(asset["path"][-parts:])


class Catalog:
    @property
    def revision(self):
        return Revision.current().id

    def ingest(self, *files, **options):
        """Takes paths, and {name: text or bytes} dicts; returns the finished Import."""
        inputs = []
        for file in files:
            inputs += files_at([file]) if isinstance(file, Path) else [_held(*pair) for pair in file.items()]
        return import_now(Import(**options), inputs)

    def asset(self, name):
        (only,) = named(name, self.revision)
        return only

    def assets(self, revision=None):
        return list(all_assets(revision or self.revision))

    def edges(self, level="data", revision=None):
        return list(all_edges(revision or self.revision, Level[level.upper()]))

    def pairs(self, kind="direct", level="data", revision=None):
        """The edges of a kind as {"table.column > table.column"}."""
        edges = self.edges(level, revision)
        return {f"{short(e['source'])} > {short(e['target'])}" for e in edges if e["kind"] == kind}

    def gaps(self):
        return describe_causes(ranked_causes(self.revision), self.revision)

    def lineage(self, name, direction="upstream", level="data", **options):
        question = Question(
            self.asset(name), Direction(direction), self.revision, Level[level.upper()], **options
        )
        return lineage_report(question)

    def reached(self, name, direction="upstream", **options):
        """The report's rows by "table.column"."""
        report = self.lineage(name, direction, **options)
        assets = {asset["id"]: asset for asset in report["assets"]}
        return {short(assets[row["asset"]]): row for row in report["reached"]}

    def stored_texts(self):
        return [content.text for content in Content.objects.all()]

    def snapshot(self, revision=None):
        """All that readers see, without the ids that depend on the order of arrival."""
        assets = ({**asset, "id": None} for asset in self.assets(revision))
        return sorted(map(repr, (*assets, *self.edges("data", revision), *self.edges("stage", revision))))


def _held(name, content):
    content = content.encode() if isinstance(content, str) else content
    return InputFile(name, len(content), partial(io.BytesIO, content))
