from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from headwater.accounts.models import MOST_TOKEN_DAYS, TOKEN_DAYS, Role, Token, User, rank
from headwater.audit.log import record
from headwater.audit.models import Deed


class Command(BaseCommand):
    help = "Print a new API token, or revoke a user's tokens. A user who does not exist is created."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USER")
        action = parser.add_mutually_exclusive_group(required=True)
        action.add_argument("--role", choices=Role.values, help="the most that the token may do")
        action.add_argument("--revoke", action="store_true", help="end all of this user's tokens")
        parser.add_argument(
            "--days", type=int, default=TOKEN_DAYS, help="until it expires; default %(default)s"
        )
        parser.add_argument("--name", default="", help="what it is for, as lists of tokens show it")

    def handle(self, *, username: str, role: str, revoke: bool, days: int, name: str, **options: Any) -> None:
        if revoke:
            self._revoke(username)
        else:
            self._issue(username, role, days, name)

    def _issue(self, username: str, role: str, days: int, name: str) -> None:
        if not 1 <= days <= MOST_TOKEN_DAYS:
            raise CommandError(f"--days must be from 1 to {MOST_TOKEN_DAYS}.", returncode=2)
        for label, field, value in (
            ("USER", User._meta.get_field("username"), username),
            ("--name", Token._meta.get_field("name"), name),
        ):
            try:
                field.clean(value, None)
            except ValidationError as error:
                raise CommandError(f"{label}: {' '.join(error.messages)}", returncode=2) from error
        new = {"username": User.normalize_username(username), "role": role}
        user, added = User.objects.named(username).get_or_create(defaults=new)
        if added:
            record(Deed.USER, None, user, f"Added with the role {role}.")
        if not user.is_active:
            raise CommandError(f"{user} is deactivated. An admin can change that on the Users page.")
        if rank(role) > rank(user.role):
            self.stderr.write(f"{user} is a {user.role}, and the token can do no more while that is so.")
        record(Deed.TOKEN, None, user, Token.issuing(role, days, name))
        self.stdout.write(Token.issue(user, role, days, name))

    def _revoke(self, username: str) -> None:
        user = User.objects.named(username).first()
        if user is None:
            raise CommandError(f"There is no user {username!r}.", returncode=2)
        outcome = f"Tokens revoked: {user.tokens.all().delete()[0]}"
        record(Deed.TOKEN, None, user, f"{outcome}.")
        self.stdout.write(outcome)
