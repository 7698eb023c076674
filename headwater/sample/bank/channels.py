"""The analysts' dbt project, which builds a dashboard's table on what DataStage loads."""

from pathlib import Path

from headwater.sample.dbt_writer import catalog, documented, manifest, node

_PROJECT = "channel_analytics"
_SOURCE = node(f"source.{_PROJECT}.mart.fact_payment", "FINDW.MART.FACT_PAYMENT")
_STAGED = node(
    f"model.{_PROJECT}.stg_channel_use",
    "FINDW.ANALYTICS.STG_CHANNEL_USE",
    "select\n    channel as channel_name,\n    trunc(payment_date, 'MM') as usage_month\n"
    "from MART.FACT_PAYMENT",
    [_SOURCE["unique_id"]],
    config={"materialized": "view"},
    description="The channel and month of each transfer.",
)
_MIX = node(
    f"model.{_PROJECT}.channel_mix",
    "FINDW.ANALYTICS.CHANNEL_MIX",
    "with uses as (\n    select * from ANALYTICS.STG_CHANNEL_USE\n)\n\n"
    "select\n    channel_name,\n    usage_month,\n    count(*) as times_used\n"
    "from uses\ngroup by channel_name, usage_month",
    [_STAGED["unique_id"]],
    description="How often each channel is used, by month.",
    columns=documented(times_used="How many transfers went through the channel."),
    meta={"owner": "Digital channels team"},
    tags=["monthly"],
)
_DASHBOARD = node(
    f"exposure.{_PROJECT}.channel_trends",
    parents=[_MIX["unique_id"]],
    label="Channel trends",
    type="dashboard",
    owner={"name": "Digital channels team"},
    description="Shows the move from the counter to the app.",
)


def write(folder: Path) -> list[Path]:
    types = {"CHANNEL_NAME": "VARCHAR2(7)", "USAGE_MONTH": "DATE"}
    files = {
        folder / "dbt/manifest.json": manifest(_PROJECT, "oracle", [_SOURCE, _STAGED, _MIX, _DASHBOARD]),
        folder / "dbt/catalog.json": catalog([(_STAGED, types), (_MIX, types | {"TIMES_USED": "NUMBER"})]),
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return list(files)
