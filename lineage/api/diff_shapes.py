"""The shape of `Diff.as_json()`."""

from rest_framework import serializers as s

from catalog.api.serializers import CrumbSerializer, Shape
from lineage.diff import Change

CHANGES = [change.value for change in Change]


class NamedSerializer(CrumbSerializer):
    path = s.ListField(child=s.CharField())


class FieldDiffSerializer(Shape):
    name = s.CharField()
    before = s.CharField(allow_blank=True)
    after = s.CharField(allow_blank=True)


class AssetDiffSerializer(Shape):
    change = s.ChoiceField(CHANGES)
    asset = NamedSerializer()
    data_type = s.CharField(allow_blank=True)
    fields = FieldDiffSerializer(many=True)  # type: ignore[assignment]


class ExpressionDiffSerializer(Shape):
    change = s.ChoiceField(CHANGES)
    via = NamedSerializer()
    asset = NamedSerializer(help_text="The column or variable worked out, or the link or table filtered.")
    before = s.CharField(allow_blank=True)
    after = s.CharField(allow_blank=True)
    feeds = NamedSerializer(many=True, help_text="The stored columns whose values or rows depend on it.")


class EdgeDiffSerializer(Shape):
    change = s.ChoiceField(CHANGES)
    source = NamedSerializer()  # type: ignore[assignment]
    target = NamedSerializer()
    kind = s.CharField(help_text="direct, indirect, control, origin or reads.")
    via = NamedSerializer(allow_null=True)
    fields = FieldDiffSerializer(many=True)  # type: ignore[assignment]
    through = NamedSerializer(many=True, help_text="Where it passes a changed expression inside its job.")
    manual = s.BooleanField(help_text="A steward drew it or, if it has a `via`, marked it as wrong.")


class DiffEndSerializer(Shape):
    revision = s.IntegerField()
    time = s.DateTimeField()


class DiffTallySerializer(Shape):
    added = s.IntegerField()
    removed = s.IntegerField()
    changed = s.IntegerField()


class DiffCountsSerializer(Shape):
    processes = DiffTallySerializer()
    stores = DiffTallySerializer()
    columns = DiffTallySerializer()
    details = DiffTallySerializer()
    expressions = DiffTallySerializer()
    edges = DiffTallySerializer()


class DiffSerializer(Shape):
    before = DiffEndSerializer()
    after = DiffEndSerializer()
    counts = DiffCountsSerializer(help_text="Of the whole diff, however much of it is listed.")
    run_edges = s.IntegerField(help_text="Edges that differ only in recorded runs. They are not listed.")
    processes = AssetDiffSerializer(many=True)
    stores = AssetDiffSerializer(many=True)
    columns = AssetDiffSerializer(many=True)
    details = AssetDiffSerializer(many=True, help_text="Stages, the types of link columns, synonyms.")
    expressions = ExpressionDiffSerializer(many=True)
    edges = EdgeDiffSerializer(many=True, help_text="At the data level.")
