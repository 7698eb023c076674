"""Reads the glossary, and the notes on any asset."""

from __future__ import annotations

from collections import Counter
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.db.models.functions import Coalesce, Lower
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.api.base import CatalogView, PagedView
from catalog.api.glossary import serializers as shapes
from catalog.assets import load_assets, load_in_order
from catalog.glossary.changes import values_of
from catalog.glossary.describing import Names
from catalog.glossary.editing import review_is_on
from catalog.glossary.fields import fields_at
from catalog.glossary.review import describe_drafts, drafts_about
from catalog.meanings import meanings, pointing_at
from catalog.models import FIRST_CONCEPT, Concept, Draft, DraftStatus, Note
from catalog.versioning import Moment


def undeleted(notes: QuerySet[Note], moment: Moment) -> QuerySet[Note]:
    """A deleted concept keeps its notes, so that it can be restored."""
    named = Note.objects.at(moment).filter(field="name").values("subject")
    return notes.filter(Q(subject__lt=FIRST_CONCEPT) | Q(subject__in=named))


class GlossaryView(CatalogView):
    @extend_schema(responses=shapes.GlossarySerializer)
    def get(self, request: Request) -> Response:
        """The fields that people fill in, and whether their changes are reviewed."""
        notes = Note.objects.at(self.moment)
        named = notes.filter(field="name").values(id_=F("subject") - FIRST_CONCEPT)
        user, waiting = request.user.get_username(), Draft.open_at(self.moment)
        mine = notes.filter(field="logins", text__iexact=user)
        rejected = Draft.objects.filter(
            author=user, status=DraftStatus.REJECTED, noticed=False, decided__lte=self.moment.time
        )
        return Response(
            {
                "field_list": [
                    field.as_json(self.current.types) for field in fields_at(self.moment).values()
                ],
                "review": review_is_on(),
                "open_drafts": waiting.count(),
                "to_review": waiting.exclude(author=user).count(),
                "rejected": list(rejected.order_by("id").values_list("id", flat=True)),
                "first_concept": FIRST_CONCEPT,
                "counts": dict(
                    Concept.objects.filter(id__in=named).values_list("type").annotate(Count("id"))
                ),
                "my_stewards": [
                    it.crumb() for it in load_in_order(mine.values_list("subject", flat=True), self.moment)
                ],
            }
        )


class ConceptsView(PagedView):
    @extend_schema(
        parameters=[shapes.ConceptQuerySerializer], responses=shapes.ListedConceptSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """Terms, categories, stewards and the like, by name."""
        query, notes = self.query(shapes.ConceptQuerySerializer), Note.objects.at(self.moment)
        names = notes.filter(field="name", text__icontains=query["text"])
        if query["type"]:
            of_type = Concept.objects.filter(type__in=query["type"]).values(id_=F("id") + FIRST_CONCEPT)
            names = names.filter(subject__in=of_type)
        if query["root"]:
            names = names.exclude(subject__in=notes.filter(field="parent").values("subject"))
        for field, column in (("parent", "target"), ("status", "text")):
            if field in query:
                names = names.filter(
                    subject__in=notes.filter(field=field, **{column: query[field]}).values("subject")
                )
        return self.page(
            names.order_by(Lower("text"), "subject").values_list("subject", flat=True), self._listed
        )

    def _listed(self, ids: list[int]) -> list[dict[str, Any]]:
        concepts = load_in_order(ids, self.moment)
        ties = undeleted(Note.objects.at(self.moment).filter(target__among=ids), self.moment)
        counts = Counter(
            {(id, field): n for id, field, n in ties.values_list("target", "field").annotate(Count("id"))}
        )
        stewards = {id: it.stewards for id, it in meanings(concepts, self.moment).items()}
        rules = pointing_at(ids, "policies", self.moment)
        known = load_assets((rule for its in rules.values() for rule in its), self.moment)
        return [
            {
                **concept.as_json(),
                "children": counts[concept.id, "parent"],
                "assigned": sum(
                    counts[concept.id, field] for field in ("terms", "labels", "stewards", "rules")
                ),
                "rules": [known[id].crumb() for id in rules.get(concept.id, ()) if id in known],
                "stewards": [steward.crumb() for steward in stewards.get(concept.id, ())],
            }
            for concept in concepts
        ]


class NotesView(CatalogView):
    serves_retired = True

    @extend_schema(responses=shapes.NotesSerializer)
    def get(self, request: Request, id: int) -> Response:
        """All that people wrote on an asset or concept."""
        asset, notes, fields = self.asset(id), Note.objects.at(self.moment), fields_at(self.moment)
        own = notes.filter(subject=asset.id)
        values = {
            name: its for (_, name), its in values_of(own.exclude(field="comments")).items() if name in fields
        }
        names = Names((value for its in values.values() for value in its), self.moment)
        shown = {
            name: [names.value(it) for it in its if not names.is_deleted(it)] for name, its in values.items()
        }
        meaning = None if shown.get("stewards") else meanings([asset], self.moment).get(asset.id)
        stewards = meaning.stewards if meaning else []
        givers = set(
            notes.filter(
                subject__among=[it.id for it in asset.ancestors],
                field="stewards",
                target__among=[it.id for it in stewards],
            ).values_list("subject", flat=True)
        )
        ties = dict(
            undeleted(notes.filter(target=asset.id), self.moment).values_list("field").annotate(Count("id"))
        )
        comments = own.filter(field="comments").annotate(
            author=Coalesce("first_edit__author", "edit__author"),
            time=Coalesce("first_edit__time", "valid_from"),
        )
        return Response(
            {
                "values": {name: its for name, its in shown.items() if its},
                "inherited_stewards": [steward.crumb() for steward in stewards],
                "inherited_from": next(
                    (it.crumb() for it in reversed(asset.ancestors) if it.id in givers), None
                ),
                "ties": [
                    {"field": name, "label": field.inverse, "count": ties[name]}
                    for name, field in fields.items()
                    if field.inverse and name in ties
                ],
                "comments": list(comments.order_by("time", "id").values("id", "text", "author", "time")),
                "drafts": describe_drafts(drafts_about(asset.id, self.moment), self.moment, subject=asset.id),
            }
        )


class TiedView(PagedView):
    serves_retired = True

    @extend_schema(parameters=[shapes.TiedQuerySerializer], responses=shapes.ValueSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        """The assets that name this one in a field, such as a term's assigned assets."""
        notes = Note.objects.at(self.moment).filter(
            target=self.asset(id).id, **self.query(shapes.TiedQuerySerializer)
        )
        subjects = undeleted(notes, self.moment).order_by("subject").values_list("subject", flat=True)
        return self.page(subjects, lambda ids: list(map(Names(ids, self.moment).value, ids)))
