"""Small OpenLineage events. A dataset is "namespace name", or just a table of dw.s in PostgreSQL."""

import json


def dataset(name, columns=None, **facets):
    """`columns` gives each column's inputs, as "table.column" or "table.column TYPE SUBTYPE"."""
    namespace, name = name.split(" ") if " " in name else ("postgres://db:5432", f"dw.s.{name}")
    if columns:
        fields = {column: {"inputFields": list(map(field, its))} for column, its in columns.items()}
        facets["columnLineage"] = {"fields": fields} | facets.get("columnLineage", {})
    return {"namespace": namespace, "name": name, "facets": facets}


def field(spelled):
    name, *how = spelled.split(" ")
    table, column = name.split(".")
    transformations = [dict(zip(("type", "subtype"), how, strict=True))] if how else []
    return dataset(table) | {"field": column, "transformations": transformations}


def schema(*names):
    return {"fields": [{"name": it, "type": "int"} for it in names]}


def event(run, inputs=(), outputs=(), type="COMPLETE", job="load", of_job=None, **of_run):
    """Runs are an hour apart, in the order of their numbers."""
    minute = {"START": 0, "RUNNING": 1}.get(type, 2)
    return {
        "eventType": type,
        "eventTime": f"2025-03-{run // 24 + 1:02}T{run % 24:02}:{minute:02}:00Z",
        "run": {"runId": f"{job}-{run}", "facets": of_run},
        "job": {"namespace": "etl", "name": job, "facets": of_job},
        "inputs": [dataset(it) if isinstance(it, str) else it for it in inputs],
        "outputs": [dataset(it) if isinstance(it, str) else it for it in outputs],
    }


def copying(run, source="a", target="b", **more):
    return event(run, [source], [dataset(target, {"x": [f"{source}.x"]})], **more)


def lines(*events):
    return {"events.jsonl": "".join(json.dumps(it) + "\n" for it in events)}


def runs_of(client, job):
    return client.get(f"/api/v1/assets/{job.id}/runs/").json()["results"]
