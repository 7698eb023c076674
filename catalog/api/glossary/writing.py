"""Edits, their history, drafts and comments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Exists, Max, OuterRef
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from catalog.api.base import CatalogView, PagedView
from catalog.api.glossary import serializers as shapes
from catalog.bulk import one_editor
from catalog.glossary import editing, review
from catalog.glossary.changes import Change, Conflict, Invalid, changes_of
from catalog.glossary.describing import describe_changes
from catalog.glossary.editing import Editor, Forbidden
from catalog.models import Draft, DraftStatus, Edit, Note
from catalog.moments import now

SUBMITTED = {200: shapes.SubmittedSerializer, 409: shapes.ConflictSerializer}


class EditingView(CatalogView):
    write_role = "steward"

    def editor(self, publishes: bool = False) -> Editor:
        user, token = self.request.user, self.request.auth
        is_admin = getattr(user, "role", "") == getattr(token, "role", "admin") == "admin"
        return Editor(user.get_username(), is_admin, publishes)

    def submit(
        self, changes: Sequence[Change], form: dict[str, Any], new: Mapping[int, str] | None = None
    ) -> Response:
        done = editing.submit(changes, self.editor(form["publish"]), form["reason"], new)
        return Response(
            {"edit": done.edit and done.edit.id, "draft": done.draft and done.draft.id, "ids": done.ids}
        )

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, Conflict):
            conflicts = describe_changes(exc.changes[: review.FIRST_FEW], self.moment)
            return Response({"detail": str(exc), "conflicts": conflicts}, status=409)
        if isinstance(exc, Invalid):
            return Response({"detail": str(exc)}, status=400)
        return super().handle_exception(PermissionDenied(str(exc)) if isinstance(exc, Forbidden) else exc)


class EditsView(PagedView, EditingView):
    @extend_schema(parameters=[shapes.EditQuerySerializer], responses=shapes.EditSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Published edits, newest first."""
        wanted = self.query(shapes.EditQuerySerializer)
        deleting = wanted.pop("deleting")
        notes = Note.objects.filter(**wanted).exclude(field="comments")
        touching = Exists(notes.filter(edit=OuterRef("id"))) | Exists(notes.filter(ended_by=OuterRef("id")))
        edits = Edit.objects.filter(touching, time__lte=self.moment.time).order_by("-id")
        if deleting:
            names = notes.filter(field="name", valid_from__lte=self.moment.time)
            last = names.values("subject").annotate(last=Max("id")).values("last")
            edits = edits.filter(id__in=names.filter(id__in=last).values("ended_by"))
        return self.page(edits, lambda page: self._described(page, wanted))

    def _described(self, edits: list[Edit], wanted: dict[str, int]) -> list[dict[str, Any]]:
        changes = {edit.id: changes_of(edit.id, **wanted) for edit in edits}
        first = {id: its if wanted else its[: review.FIRST_FEW] for id, its in changes.items()}
        described = iter(describe_changes([change for its in first.values() for change in its], self.moment))
        return [
            {
                **{name: getattr(edit, name) for name in ("id", "time", "author", "approver", "reason")},
                "change_count": len(changes[edit.id]),
                "changes": [next(described) for _ in first[edit.id]],
            }
            for edit in edits
        ]

    @extend_schema(request=shapes.NewEditSerializer, responses=SUBMITTED)
    def post(self, request: Request) -> Response:
        """Publishes the changes together or, once there are two stewards, keeps them as one draft."""
        form = self.body(shapes.NewEditSerializer)
        changes = [
            Change(it["subject"], it["field"], tuple(it["before"]), tuple(it["after"]))
            for it in form["changes"]
        ]
        return self.submit(changes, form, {it["id"]: it["type"] for it in form["new"]})


class UndoView(EditingView):
    @extend_schema(request=shapes.SubmissionSerializer, responses=SUBMITTED)
    def post(self, request: Request, id: int) -> Response:
        """Reverses a whole edit, such as an import, as a new one."""
        form, edit = self.body(shapes.SubmissionSerializer), get_object_or_404(Edit, id=id)
        form["reason"] = form["reason"] or f"Undid: {edit.reason or f'an edit by {edit.author}'}"
        return self.submit(editing.undoing(edit), form)


class RestoreView(EditingView):
    @extend_schema(request=shapes.RestoringSerializer, responses=SUBMITTED)
    def post(self, request: Request, id: int) -> Response:
        """Makes one asset as it was just after this edit, as a new one."""
        form, edit = self.body(shapes.RestoringSerializer), get_object_or_404(Edit, id=id)
        form["reason"] = form["reason"] or f"Restored the version of {edit.time:%Y-%m-%d %H:%M} UTC"
        return self.submit(editing.restoring(form["subject"], edit), form)


class DraftsView(PagedView):
    @extend_schema(parameters=[shapes.DraftQuerySerializer], responses=shapes.DraftSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Newest first."""
        query = self.query(shapes.DraftQuerySerializer)
        if steward := query.pop("steward", None):
            query["id__among"] = review.drafts_for(steward, self.moment)
        drafts = Draft.made_by(self.moment)
        if query.get("status") == DraftStatus.OPEN:
            del query["status"]
            drafts = Draft.open_at(self.moment)
        elif "status" in query:
            drafts = drafts.filter(decided__lte=self.moment.time)
        return self.page(
            drafts.filter(**query).order_by("-id"),
            lambda page: review.describe_drafts(page, self.moment),
        )


class DraftView(CatalogView):
    @extend_schema(responses=shapes.DraftDetailSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(
            review.describe_draft(get_object_or_404(Draft.made_by(self.moment), id=id), self.moment)
        )


class DraftChangesView(PagedView):
    @extend_schema(responses=shapes.ChangeSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        rows = get_object_or_404(Draft.made_by(self.moment), id=id).changes.order_by("id")
        return self.page(rows, lambda page: describe_changes(list(map(editing.as_change, page)), self.moment))


class DecisionView(EditingView):
    decision = DraftStatus.APPROVED

    @extend_schema(
        request=shapes.DecisionSerializer,
        responses={200: shapes.DraftSerializer, 409: shapes.ConflictSerializer},
    )
    def post(self, request: Request, id: int) -> Response:
        """Another steward approves or rejects a draft, and its author may withdraw it."""
        form = self.body(shapes.DecisionSerializer)
        draft = editing.decide(
            get_object_or_404(Draft, id=id).id, self.decision, self.editor(), form["comment"]
        )
        return Response(review.describe_drafts([draft], now())[0])


class NoticeView(EditingView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, id: int) -> Response:
        """The author has read why their draft was rejected."""
        own = Draft.objects.filter(author=self.editor().name, status=DraftStatus.REJECTED)
        own.filter(id=get_object_or_404(own, id=id).id).update(noticed=True)
        return Response(status=204)


class CommentsView(EditingView):
    write_role = "viewer"

    @extend_schema(request=shapes.NewCommentSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Anyone may comment, on one asset or many, with no review."""
        form = self.body(shapes.NewCommentSerializer)
        editing.comment(list(dict.fromkeys(form["assets"])), form["text"], request.user.get_username())
        return Response(status=204)


class CommentView(EditingView):
    write_role = "viewer"

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        note, editor = get_object_or_404(Note.objects.standing(), id=id, field="comments"), self.editor()
        if note.written.author != editor.name and not editor.is_admin:
            raise Forbidden("A comment is removed by its author or an admin.")
        with one_editor():
            Edit.objects.create(author=editor.name).end(Note.objects.filter(id=id))
        return Response(status=204)
