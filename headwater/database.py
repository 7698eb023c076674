"""Brings the database up to date before a command uses it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection

MIGRATION_LOCK = 0x68775F6D69677261  # Any number that no other advisory lock uses.


def migrate_if_needed() -> None:
    try:
        with alone():
            migrate()
    except DatabaseError as error:
        raise CommandError(f"Cannot use the database {connection.settings_dict['NAME']}: {error}") from error


def migrate() -> None:
    if shipped_migrations() - applied_migrations():
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        from filelock import FileLock

        # Taken before connecting: two processes that switch a new file to WAL at once do not wait.
        with FileLock(settings.HOME / "setup.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()  # The lock ends with its connection.


def shipped_migrations() -> set[tuple[str, str]]:
    """By file name, since Django's own check imports every migration."""
    return {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    }


def applied_migrations() -> set[tuple[str, str]]:
    if "django_migrations" not in connection.introspection.table_names():
        return set()
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return set(cursor.fetchall())
