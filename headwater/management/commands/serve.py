import logging
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.db import connection

from headwater.accounts.first_admin import first_admin, nobody_can_administer
from headwater.accounts.models import Link
from headwater.address import DEFAULT_HOST, DEFAULT_PORT, Address
from headwater.supervisor import Child, supervise

log = logging.getLogger(__name__)


def port_number(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)


class Command(BaseCommand):
    help = "Serve the catalog. Without REDIS_URL this also runs the worker that processes uploads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--port", type=port_number, default=DEFAULT_PORT, help="default %(default)s; 0 takes a free one"
        )
        parser.add_argument("--host", default=DEFAULT_HOST, help="default %(default)s, this machine only")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        # Listening comes first: a taken port fails early, and a browser that is early waits its turn.
        address = Address.listen(host, port)
        address.remember()
        self.prepare()
        with ExitStack() as stack:
            env = {"HEADWATER_ALLOWED_HOSTS": " ".join([*settings.ALLOWED_HOSTS, address.allowed_host])}
            if settings.METRICS_TOKEN:  # Not in the data folder, which other machines may share.
                env["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(
                    TemporaryDirectory("-headwater-metrics")
                )
            children = [self._web_server(address, env)]
            if not settings.REDIS_URL:
                # It needs no time to finish: the next worker starts an interrupted import again.
                children.append(Child("worker", ["headwater", "worker"]))
            (self._log_start if settings.LOG_FORMAT == "json" else self._announce)(address)
            # While one connection is open SQLite keeps the index of its log, which readers could not
            # make again on a full disk.
            if connection.vendor == "sqlite":
                connection.introspection.table_names()
            else:
                connection.close()
            supervise(children)

    def prepare(self) -> None:
        """What must be in the catalog before it is served."""

    def offers_link(self) -> bool:
        return nobody_can_administer()

    def _web_server(self, address: Address, env: dict[str, str]) -> Child:
        socket = address.listener.fileno()
        arguments = ["gunicorn", "--config", "python:headwater.gunicorn", "--bind", f"fd://{socket}"]
        return Child("web server", arguments, env, [socket], seconds_to_finish=5)

    def _log_start(self, address: Address) -> None:
        """With no link, which would let whoever reads the collected logs sign in."""
        if self.offers_link():
            log.warning("For a link to sign in with, run: headwater link %s", first_admin())
        log.info("Headwater is at %s (data folder: %s)", address.origin, settings.HOME)

    def _announce(self, address: Address) -> None:
        lines = [f"Data folder: {settings.HOME}"]
        if self.offers_link():
            admin = first_admin()
            url, _ = Link.issue(admin, address.origin)
            lines += [f"Sign in as {admin} with this link, which works once:", "", f"    {url}", ""]
        lines.append(f"Headwater is at {address.origin} (Ctrl+C stops it)")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
