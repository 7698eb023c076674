"""From Oracle through SAS, Greenplum and a universe to the reports; and from a web server's log to Hive."""

from django.core.management import call_command
from python_calamine import CalamineWorkbook

from headwater.management.commands import demo

BALANCE = "LOAN_BALANCES.PRINCIPAL_OUTSTANDING"


def test_the_chains_across_tools(catalog, tmp_path):
    demo.Command().prepare()
    call_command("impact", BALANCE, "--format", "xlsx", "--output", str(tmp_path / "impact.xlsx"))
    head, *rows = (
        CalamineWorkbook.from_path(tmp_path / "impact.xlsx")
        .get_sheet_by_name("Affected", load_merged_cells=False)
        .to_python()
    )
    rows = [dict(zip(head, row, strict=True)) for row in rows]
    listed = [(row["Type"], row["Asset"].rpartition(".")[2], row["Values change"]) for row in rows]
    reports = [it for it in listed if it[0] == "report"]
    assert listed[: len(reports)] == reports
    assert {
        ("job", "Load_Loan_Exposure", ""),
        ("table", "loan_exposure", "balance"),
        ("view", "v_exposure_by_branch", "total_exposure"),
        ("universe_class", "Exposure", "Average exposure, Total exposure"),
        ("report", "Chairman's dashboard", "Share of the book, Total exposure"),
        ("report", "Branch watch list", "Average exposure, Large loans"),
    } <= set(listed)

    for column, origin in (
        ("Share of the book", BALANCE),
        ("visits", "localhost./var/log/website/page_views.log"),
    ):
        reached = catalog.reached(column)
        assert [name for name, row in reached.items() if row["final"]] == [origin]
        assert {row["certainty"] for row in reached.values()} == {"exact"}
        assert catalog.lineage(column)["gaps"] == []
