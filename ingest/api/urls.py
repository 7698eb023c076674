from django.urls import path

from ingest.api import fixes, runs, views

urlpatterns = [
    path("fixes/", fixes.FixesView.as_view()),
    path("fixes/<int:id>/", fixes.FixView.as_view()),
    path("connections/", fixes.ConnectionsView.as_view()),
    path("gaps/parameter-overrides/", fixes.OverrideTemplateView.as_view()),
    path("assets/<int:id>/runs/", runs.RunsView.as_view()),
    path("imports/", views.ImportsView.as_view()),
    path("imports/options/", views.OptionsView.as_view()),
    path("imports/<int:id>/", views.ImportView.as_view()),
    path("imports/<int:id>/items/", views.ItemsView.as_view()),
]
