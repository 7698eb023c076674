"""Text in the shape of the code that compiling leaves in a job.

Readers skip it, but it is much of an export's bulk, and it repeats connectors' passwords.
"""

from headwater.sample.dsx_design import Job, Link, Stage


def orchestrate_code(job: Job) -> str:
    return "\n".join(line for stage in job.stages for line in _operator(stage)) + "\n"


def transformer_code(job: Job, stage: Stage) -> str:
    lines = [f"// Generated file to implement the {stage.identifier}_{job.name}_{stage.name} operator.", ""]
    lines += [f"inputname {number} {link.name};" for number, link in enumerate(stage.inputs)]
    lines += [f"outputname {number} {link.name};" for number, link in enumerate(stage.outputs)]
    lines += ["", "mainloop {", *(f"  {item.name} = {item.derivation};" for item in stage.variables)]
    for number, link in enumerate(stage.outputs):
        lines += [f"  {link.name}.{item.name} = {item.derivation};" for item in link.columns]
        lines.append(f"  writerecord {number};")
    return "\n".join([*lines, "}"])


def _operator(stage: Stage) -> list[str]:
    lines = ["#" * 65, f"#### STAGE: {stage.name}", "## Operator"]
    if stage.connector:
        settings = stage.connector.xml(writes=bool(stage.inputs)).replace("'", "\\'")
        lines += ["pxbridge", "## Operator options", f"-XMLProperties '{settings}'"]
    else:
        lines.append(stage.type.removeprefix("Px").lower())
    lines += ["## General options", f"[ident('{stage.name}'); jobmon_ident('{stage.name}')]", "## Inputs"]
    lines += [f"{number}< [] {_virtual_data_set(link)}" for number, link in enumerate(stage.inputs)]
    lines.append("## Outputs")
    for number, link in enumerate(stage.outputs):
        lines += [
            f"{number}> [modify (",
            *(f"  {item.name}:{item.type}={item.name};" for item in link.columns),
        ]
        lines.append(f")] {_virtual_data_set(link)}")
    return [*lines, ";", ""]


def _virtual_data_set(link: Link) -> str:
    return f"'{link.source.name}:{link.name}.v'"
