from django.urls import path

from ingest.api import runs, views

urlpatterns = [
    path("assets/<int:id>/runs/", runs.RunsView.as_view()),
    path("imports/", views.ImportsView.as_view()),
    path("imports/options/", views.OptionsView.as_view()),
    path("imports/<int:id>/", views.ImportView.as_view()),
    path("imports/<int:id>/items/", views.ItemsView.as_view()),
]
