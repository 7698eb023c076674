from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from headwater.accounts.models import EXTERNAL, Link, User
from headwater.address import last_origin
from headwater.audit.log import record
from headwater.audit.models import Deed


class Command(BaseCommand):
    help = "Print a one-time sign-in link for a user. With it they can set a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="USER")

    def handle(self, *, username: str, **options: Any) -> None:
        user = User.objects.named(username).first()
        if user is None:
            admins = ", ".join(map(str, User.objects.admins())) or "none yet; `serve` makes the first"
            raise CommandError(f"There is no user {username!r}. Admins: {admins}.", returncode=2)
        if not user.is_active:
            raise CommandError(f"{user} is deactivated. An admin can change that on the Users page.")
        if user.is_external:
            raise CommandError(EXTERNAL)
        url, _ = Link.issue(user, last_origin())
        record(Deed.USER, None, user, "Made a sign-in link.")
        self.stdout.write(url)
