from tests.support.catalog import short

SIGNS = {"added": "+", "removed": "-", "changed": "~"}


def said(diff):
    """Every change in a line."""
    diff = diff if isinstance(diff, dict) else diff.as_json()
    lines = set()
    for section in diff["counts"]:
        for it in diff[section]:
            if section == "edges":
                words = [short(it["source"]), ">", short(it["target"])]
                words += [f"through {step['name']}" for step in it["through"]]
            else:
                words = [it["asset"]["name"]]
            if section == "expressions":
                words += [f"[{it['before']} | {it['after']}] feeds", *map(short, it["feeds"])]
            elif it["change"] == "changed":
                words += [f"{field['name']}[{field['before']} | {field['after']}]" for field in it["fields"]]
            lines.add(" ".join([SIGNS[it["change"]], *words]))
    return lines
