"""Writes a design as a server job, whose stages keep their settings in plain fields."""

from headwater.sample.dsx_columns import link_column
from headwater.sample.dsx_design import Job, Link, Stage
from headwater.sample.dsx_records import identity, parameters, record
from headwater.sample.dsx_syntax import Fields, block, collection, fields

SEQUENTIAL_FILE, HASHED_FILE = "CSeqFileStage", "CHashedFileStage"
_PIN_CLASSES = {SEQUENTIAL_FILE: "CSeq", HASHED_FILE: "CHashed", "CTransformerStage": "CTrx"}


def server_file(job: Job, name: str, type: str, path: str, at: tuple[int, int]) -> Stage:
    folder, _, file = path.rpartition("/") if type == HASHED_FILE else ("", "", path)
    stage = job.stage(name, type, {"Directory": folder} if folder else {}, at=at)
    stage.input_properties = stage.output_properties = {"FileName": file}
    return stage


def server_job_bytes(job: Job) -> bytes:
    """What follows an export's header."""
    head = fields({"Description": job.description, "Container": job.view})
    tail = fields({"JobType": 0, "Category": f"\\{job.folder}"})
    layout: Fields = {
        "StageList": "|".join(stage.identifier for stage in job.stages),
        "StageXPos": "|".join(str(stage.at[0]) for stage in job.stages),
        "StageYPos": "|".join(str(stage.at[1]) for stage in job.stages),
    }
    lines = block(
        "DSJOB",
        identity(job.name, job.modified),
        record("ROOT", "CJobDefn", job.name, head, parameters(job.parameters), tail),
        record(job.view, "CContainerView", "Job", fields(layout)),
        *map(_stage, job.stages),
        *(pin(link) for stage in job.stages for link in stage.outputs for pin in (_output, _input)),
    )
    return "\r\n".join([*lines, ""]).encode("cp1252")


def _stage(stage: Stage) -> list[str]:
    settings: Fields = {
        "InputPins": "|".join(link.target_pin for link in stage.inputs) or None,
        "OutputPins": "|".join(link.source_pin for link in stage.outputs) or None,
        **stage.properties,
        "StageType": stage.type,
    }
    return record(stage.identifier, stage.type, stage.name, fields(settings))


def _output(link: Link) -> list[str]:
    settings: Fields = {
        "Partner": f"{link.target.identifier}|{link.target_pin}",
        "Constraint": link.constraint,
        **link.source_properties,
    }
    columns = collection(
        "Columns", "COutputColumn", (link_column(it, link.source, link.target) for it in link.columns)
    )
    return record(
        link.source_pin, f"{_PIN_CLASSES[link.source.type]}Output", link.name, fields(settings), columns
    )


def _input(link: Link) -> list[str]:
    settings: Fields = {
        "Partner": f"{link.source.identifier}|{link.source_pin}",
        "LinkType": link.type.value,
        **link.target_properties,
    }
    return record(link.target_pin, f"{_PIN_CLASSES[link.target.type]}Input", link.name, fields(settings))
