from django.urls import path

from catalog.api import views

urlpatterns = [
    path("overview/", views.OverviewView.as_view()),
    path("asset-types/", views.AssetTypesView.as_view()),
    path("search/", views.SearchView.as_view()),
    path("assets/", views.AssetsView.as_view()),
    path("assets/<int:id>/", views.AssetView.as_view()),
    path("documents/<int:id>/", views.DocumentView.as_view()),
]
