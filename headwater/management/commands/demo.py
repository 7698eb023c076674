from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.management import call_command

from catalog.models import Concept
from headwater.management.commands import serve
from ingest.models import Import, Status


class Command(serve.Command):
    """`headwater.cli` has pointed the settings at the demo's own folder."""

    help = "Serve a sample estate. It has a data folder of its own, so your catalog stays as it is."

    def prepare(self) -> None:
        from headwater.sample import SQL_SOURCES, write_estate
        from headwater.sample.glossary import write_glossary

        with TemporaryDirectory() as folder:
            write_estate(Path(folder))
            for path, options in {Path(folder): {"source": ""}, **SQL_SOURCES}.items():
                if not Import.objects.filter(source=options["source"], status=Status.DONE).exists():
                    call_command("ingest", path, **options)
        if not Concept.objects.exists():
            write_glossary()

    def offers_link(self) -> bool:
        return True
