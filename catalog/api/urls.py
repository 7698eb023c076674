from django.urls import path

from catalog.api import search, views

urlpatterns = [
    path("overview/", views.OverviewView.as_view()),
    path("search/", search.SearchView.as_view()),
    path("search/results/", search.ResultsView.as_view()),
    path("assets/", views.AssetsView.as_view()),
    path("assets/<int:id>/", views.AssetView.as_view()),
    path("documents/<int:id>/", views.DocumentView.as_view()),
]
