"""The shapes of what people write."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from catalog.api.serializers import LARGEST_ID, AssetSerializer, CrumbSerializer, IdField, Shape
from catalog.glossary.fields import CONCEPTS, STATUSES, Sort
from catalog.models import FIRST_CONCEPT, DraftStatus

MOST_CHANGES = 10_000
CONCEPT_TYPES = list(CONCEPTS)
DRAFT_STATUSES = DraftStatus.values
TERM_STATUSES = list(STATUSES)
VALUE_SORTS = [sort.value for sort in Sort]


class FieldSerializer(Shape):
    name = s.CharField(help_text="A custom attribute's is `custom:` and its id.")
    label = s.CharField()  # type: ignore[assignment]
    sort = s.ChoiceField(VALUE_SORTS)
    on = s.ListField(child=s.CharField(), help_text="The types of asset that have it.")
    many = s.BooleanField()  # type: ignore[assignment]
    choices = s.ListField(child=s.CharField())
    targets = s.ListField(child=s.CharField(), help_text="The types of asset that it may name.")
    inverse = s.CharField(allow_blank=True, help_text="Its label as seen from those.")
    hidden = s.BooleanField(help_text="Forms do not offer it.")


class GlossarySerializer(Shape):
    field_list = FieldSerializer(many=True)
    review = s.BooleanField(help_text="A change is a draft until another steward approves it.")
    open_drafts = s.IntegerField()
    to_review = s.IntegerField(help_text="The open drafts of people other than the caller.")
    rejected = s.ListField(child=s.IntegerField(), help_text="The caller's drafts, until they are noticed.")
    first_concept = s.ChoiceField([FIRST_CONCEPT], help_text="Concepts have the ids above this.")
    counts = s.DictField(child=s.IntegerField(), help_text="Concepts by type.")
    my_stewards = CrumbSerializer(many=True, help_text="The stewards that the caller signs in for.")


class ValueSerializer(Shape):
    text = s.CharField(allow_blank=True, help_text="The value, or the name of the asset.")
    asset = AssetSerializer(allow_null=True)
    absent = s.BooleanField(help_text="The asset is not in the catalog: retired, deleted or only drafted.")


class ChangeSerializer(Shape):
    subject = ValueSerializer()
    field = s.CharField()
    label = s.CharField()  # type: ignore[assignment]
    before = ValueSerializer(many=True)
    after = ValueSerializer(many=True)


class CommentSerializer(Shape):
    id = s.IntegerField()
    text = s.CharField()
    author = s.CharField(allow_blank=True)
    time = s.DateTimeField()


class TiesSerializer(Shape):
    field = s.CharField()
    label = s.CharField()  # type: ignore[assignment]
    count = s.IntegerField()


class DraftSerializer(Shape):
    id = s.IntegerField()
    author = s.CharField()
    reason = s.CharField(allow_blank=True)
    created = s.DateTimeField()
    status = s.ChoiceField(DRAFT_STATUSES)
    decided = s.DateTimeField(allow_null=True)
    decided_by = s.CharField(allow_blank=True)
    comment = s.CharField(allow_blank=True)
    edit = s.IntegerField(allow_null=True)
    change_count = s.IntegerField()
    changes = ChangeSerializer(many=True, help_text="The first few.")


class DraftDetailSerializer(DraftSerializer):
    conflicts = ChangeSerializer(many=True, help_text="`before` is what somebody published meanwhile.")
    problems = s.ListField(child=s.CharField(), help_text="Other reasons why it can no longer be approved.")
    rivals = s.ListField(child=s.IntegerField(), help_text="Open drafts that change the same values.")
    affected_count = s.IntegerField()
    affected = AssetSerializer(many=True, help_text="The first of the assets that it bears on.")


class NotesSerializer(Shape):
    values = s.DictField(child=ValueSerializer(many=True), help_text="By field; empty ones are left out.")
    inherited_stewards = CrumbSerializer(many=True, help_text="When it has none of its own.")
    inherited_from = CrumbSerializer(allow_null=True)
    ties = TiesSerializer(many=True, help_text="How many assets name it, by field.")
    comments = CommentSerializer(many=True)
    drafts = DraftSerializer(many=True, help_text="The open ones about it, with only its own changes.")


class ListedConceptSerializer(AssetSerializer):
    children = s.IntegerField()
    assigned = s.IntegerField(help_text="The assets that have it as a term, label, steward or rule.")
    stewards = CrumbSerializer(many=True)
    rules = CrumbSerializer(many=True, help_text="A policy's.")


class EditSerializer(Shape):
    id = s.IntegerField()
    time = s.DateTimeField()
    author = s.CharField(allow_blank=True, help_text="Empty when Headwater made it.")
    approver = s.CharField(allow_blank=True)
    reason = s.CharField(allow_blank=True)
    change_count = s.IntegerField()
    changes = ChangeSerializer(many=True, help_text="The first few.")


class SubmittedSerializer(Shape):
    """Both are null when nothing would change."""

    edit = s.IntegerField(allow_null=True, help_text="It was published.")
    draft = s.IntegerField(allow_null=True, help_text="It waits for review.")
    ids = s.DictField(child=s.IntegerField(), help_text="The id of each new concept, by its negative one.")


class ConflictSerializer(Shape):
    detail = s.CharField()
    conflicts = ChangeSerializer(many=True, help_text="`before` is what stands now; `after` is yours.")


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "integer"}]})
class ValueField(s.Field[Any, Any, Any, Any]):
    """A text, or an asset's id."""

    def to_internal_value(self, data: Any) -> str | int:
        if type(data) is int and 0 < abs(data) <= LARGEST_ID:
            return data
        return str(s.CharField(allow_blank=True, trim_whitespace=False).run_validation(data))


class NewChangeSerializer(Shape):
    subject = IdField(min_value=-LARGEST_ID, help_text="An asset's id, or the negative one of a new concept.")
    field = s.RegexField(r"^([a-z_]+|custom:-?[0-9]{1,15})$")
    before = s.ListField(child=ValueField(), default=list, help_text="The values that you saw.")
    after = s.ListField(child=ValueField(), help_text="Adds what `before` lacks, and drops what only it has.")


class NewConceptSerializer(Shape):
    id = IdField(min_value=-LARGEST_ID, max_value=-1)
    type = s.ChoiceField(CONCEPT_TYPES)


class SubmissionSerializer(Shape):
    reason = s.CharField(default="", allow_blank=True, max_length=2000)
    publish = s.BooleanField(default=False, help_text="An admin may pass review by.")


class NewEditSerializer(SubmissionSerializer):
    """To delete a concept, take its name away."""

    new = s.ListField(child=NewConceptSerializer(), default=list, max_length=MOST_CHANGES)
    changes = s.ListField(child=NewChangeSerializer(), min_length=1, max_length=MOST_CHANGES)


class RestoringSerializer(SubmissionSerializer):
    subject = IdField()


class DecisionSerializer(Shape):
    comment = s.CharField(default="", allow_blank=True, max_length=2000)


class NewCommentSerializer(Shape):
    assets = s.ListField(child=IdField(), min_length=1, max_length=MOST_CHANGES)
    text = s.CharField(max_length=20_000)


class ConceptQuerySerializer(Shape):
    type = s.ListField(child=s.ChoiceField(CONCEPT_TYPES), default=list)
    parent = IdField(required=False)  # type: ignore[assignment]
    root = s.BooleanField(default=False, help_text="Only those with no parent.")  # type: ignore[assignment]
    status = s.ChoiceField(TERM_STATUSES, required=False)
    text = s.CharField(default="", allow_blank=True, max_length=255, help_text="In the name.")


class TiedQuerySerializer(Shape):
    field = s.CharField()


class DraftQuerySerializer(Shape):
    status = s.ChoiceField(DRAFT_STATUSES, required=False)
    author = s.CharField(required=False, max_length=255)
    steward = IdField(required=False, help_text="Only those that change what this steward looks after.")


class EditQuerySerializer(Shape):
    subject = IdField(required=False, help_text="Only the edits of this asset, with only its own changes.")
    deleting = s.BooleanField(
        default=False, help_text="Only those that deleted a concept that is still gone."
    )
