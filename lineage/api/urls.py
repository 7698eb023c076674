from django.urls import path

from lineage.api import links, pictures, views
from lineage.tabular import FILE_FORMATS

urlpatterns = [
    path("assets/<int:id>/lineage/", views.LineageView.as_view()),
    *(
        path(f"assets/<int:id>/lineage/{extension}/", views.LineageFileView.as_view(extension=extension))
        for extension in FILE_FORMATS
    ),
    path("assets/<int:id>/lineage/picture/", pictures.PictureView.as_view()),
    path("assets/<int:id>/lineage/overview/", pictures.OverviewView.as_view()),
    path("links/", links.LinksView.as_view()),
    path("links/<int:id>/", links.LinkView.as_view()),
    path("assets/<int:id>/usage/", views.UsageView.as_view()),
    path("assets/<int:id>/canvas/", views.CanvasView.as_view()),
    path("assets/<int:id>/design/", views.StageDesignView.as_view()),
    path("coverage/", views.CoverageView.as_view()),
    path("gaps/", views.GapsView.as_view()),
]
