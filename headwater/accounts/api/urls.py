from django.urls import path

from headwater.accounts.api import session, tokens, users

urlpatterns = [
    path("session/", session.SessionView.as_view()),
    path("session/link/", session.LinkSignInView.as_view()),
    path("session/password/", session.PasswordView.as_view()),
    path("tokens/", tokens.TokenListView.as_view()),
    path("tokens/<int:pk>/", tokens.TokenView.as_view()),
    path("users/", users.UserListView.as_view()),
    path("users/<int:pk>/", users.UserView.as_view()),
    path("users/<int:pk>/link/", users.UserLinkView.as_view()),
]
