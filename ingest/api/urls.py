from django.urls import path

from ingest.api import (
    asset_types,
    audit_export,
    custom_models,
    fixes,
    glossary,
    history,
    openlineage,
    releases,
    rules,
    runs,
    views,
)
from ingest.glossary.exporting import CONTENT_TYPES

urlpatterns = [
    *audit_export.ROUTES,
    *custom_models.ROUTES,
    *history.ROUTES,
    *openlineage.ROUTES,
    path("asset-types/", asset_types.AssetTypesView.as_view()),
    path("fixes/", fixes.FixesView.as_view()),
    path("fixes/<int:id>/", fixes.FixView.as_view()),
    path("connections/", fixes.ConnectionsView.as_view()),
    path("gaps/parameter-overrides/", fixes.OverrideTemplateView.as_view()),
    path("assets/<int:id>/rules/", rules.RuleResultsView.as_view()),
    path("assets/<int:id>/runs/", runs.RunsView.as_view()),
    path("glossary/imports/", glossary.GlossaryImportsView.as_view()),
    path("glossary/imports/preview/", glossary.PreviewView.as_view()),
    path("glossary/imports/<int:id>/undo/", glossary.UndoImportView.as_view()),
    *(path(f"glossary/{it}/", glossary.GlossaryFileView.as_view(extension=it)) for it in CONTENT_TYPES),
    path("imports/", views.ImportsView.as_view()),
    path("imports/options/", views.OptionsView.as_view()),
    path("imports/<int:id>/", views.ImportView.as_view()),
    path("imports/<int:id>/items/", views.ItemsView.as_view()),
    path("imports/<int:id>/preview/", releases.ImportPreviewView.as_view()),
    path("imports/<int:id>/proceed/", releases.ProceedView.as_view()),
    path("imports/<int:id>/cancel/", releases.CancelView.as_view()),
    path("imports/<int:id>/rollback/", releases.RollbackView.as_view()),
    path("imports/remove-source/", releases.RemoveSourceView.as_view()),
    path("imports/prune/", releases.PruneView.as_view()),
]
