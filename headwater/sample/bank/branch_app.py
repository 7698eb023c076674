"""The branches' home-made desk application, which no tool exports: a model, and its filled template."""

from pathlib import Path

from ingest.sources.models.definitions import as_file
from ingest.sources.models.model import SIGNATURE, parse_model

_SCREEN = [
    {"name": "Audience", "type": "choice", "choices": ["Tellers", "Managers"], "required": True},
    {"name": "Last reviewed", "type": "date"},
]
_CLASSES = [
    {"name": "Application", "role": "holds others", "icon": "application"},
    {
        "name": "Screen",
        "role": "holds data",
        "parent": "Application",
        "icon": "dashboard",
        "attributes": _SCREEN,
    },
    {"name": "Screen item", "role": "is a field", "parent": "Screen"},
]
_SHEETS = {
    "Application": "Application (model: Branch desk),Description\nCounter,Runs on every desk in a branch.\n",
    "Screen": """Application,Screen (model: Branch desk),Description,Audience,Last reviewed
Counter,Morning briefing,Opens when a manager signs in.,Managers,2025-02-14
""",
    "Screen item": """Application,Screen,Screen item (model: Branch desk),Description,Data type
Counter,Morning briefing,Headline,A notice from head office.,text
Counter,Morning briefing,Staff on duty,Typed in by the manager.,integer
""",
}


def write(folder: Path) -> list[Path]:
    files = {f"{name}.csv": text.encode() for name, text in _SHEETS.items()}
    files["model.json"] = as_file(parse_model({SIGNATURE: "Branch desk", "classes": _CLASSES}))
    (own := folder / "branch_desk").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (own / name).write_bytes(content)
    return [own / name for name in files]
