from django.urls import path

from catalog.api.glossary import reading, writing
from catalog.models import DraftStatus

DECISIONS = {
    "approve": DraftStatus.APPROVED,
    "reject": DraftStatus.REJECTED,
    "withdraw": DraftStatus.WITHDRAWN,
}

urlpatterns = [
    path("glossary/", reading.GlossaryView.as_view()),
    path("concepts/", reading.ConceptsView.as_view()),
    path("assets/<int:id>/notes/", reading.NotesView.as_view()),
    path("assets/<int:id>/tied/", reading.TiedView.as_view()),
    path("edits/", writing.EditsView.as_view()),
    path("edits/<int:id>/undo/", writing.UndoView.as_view()),
    path("edits/<int:id>/restore/", writing.RestoreView.as_view()),
    path("drafts/", writing.DraftsView.as_view()),
    path("drafts/<int:id>/", writing.DraftView.as_view()),
    path("drafts/<int:id>/changes/", writing.DraftChangesView.as_view()),
    *(
        path(f"drafts/<int:id>/{verb}/", writing.DecisionView.as_view(decision=it))
        for verb, it in DECISIONS.items()
    ),
    path("drafts/<int:id>/notice/", writing.NoticeView.as_view()),
    path("comments/", writing.CommentsView.as_view()),
    path("comments/<int:id>/", writing.CommentView.as_view()),
]
