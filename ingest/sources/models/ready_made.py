"""The models that every catalog has. An admin's model of the same name takes the place of one.

After changing one, raise `TemplateReader.version`, so that loaded sheets are checked again.
"""

from ingest.sources.models.model import SIGNATURE, parse_model

_DATABASES = {
    SIGNATURE: "Databases",
    "classes": [
        {"name": "Database", "role": "holds others"},
        {"name": "Schema", "role": "holds others", "parent": "Database"},
        {"name": "Table", "role": "holds data", "parent": "Schema"},
        {"name": "Column", "role": "is a field", "parent": "Table"},
    ],
}

READY_MADE = [parse_model(it) for it in (_DATABASES,)]
