from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from headwater.accounts.models import Role, Token, User, rank
from headwater.audit.log import record
from headwater.audit.models import Deed


class Command(BaseCommand):
    help = "Print a new API token, or revoke a user's tokens. A user who does not exist is created."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USER")
        action = parser.add_mutually_exclusive_group(required=True)
        action.add_argument("--role", choices=Role.values, help="the most that the token may do")
        action.add_argument("--revoke", action="store_true", help="end all of this user's tokens")

    def handle(self, *, username: str, role: str, revoke: bool, **options: Any) -> None:
        if revoke:
            self._revoke(username)
        else:
            self._issue(username, role)

    def _issue(self, username: str, role: str) -> None:
        try:
            User._meta.get_field("username").clean(username, None)
        except ValidationError as error:
            raise CommandError(f"USER: {' '.join(error.messages)}", returncode=2) from error
        new = {"username": User.normalize_username(username), "role": role}
        user, added = User.objects.named(username).get_or_create(defaults=new)
        if added:
            record(Deed.USER, None, user, f"Added with the role {role}.")
        if not user.is_active:
            raise CommandError(f"{user} is deactivated. An admin can change that on the Users page.")
        if rank(role) > rank(user.role):
            self.stderr.write(f"{user} is a {user.role}, and the token can do no more while that is so.")
        record(Deed.TOKEN, None, user, f"Issued a token with the role {role}.")
        self.stdout.write(Token.issue(user, role))

    def _revoke(self, username: str) -> None:
        user = User.objects.named(username).first()
        if user is None:
            raise CommandError(f"There is no user {username!r}.", returncode=2)
        outcome = f"Tokens revoked: {user.tokens.all().delete()[0]}"
        record(Deed.TOKEN, None, user, f"{outcome}.")
        self.stdout.write(outcome)
