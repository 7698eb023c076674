import pytest

from catalog.models import Note
from headwater.management.commands import demo
from ingest.models import Import
from lineage.diff import Diff
from tests.support.catalog import short
from tests.support.diff import said


@pytest.fixture
def bank(catalog):
    demo.Command().prepare()
    return catalog


def sql_edges(bank, kind):
    """{target: sources} of the edges that the bank's scripts, views and packages make."""
    found = {}
    for edge in bank.edges():
        if edge["kind"] == kind and edge["via"][0] in ("FINDW", "COREBANK", "Finance warehouse"):
            found.setdefault(short(edge["target"]), set()).add(short(edge["source"]))
    return found


def test_values_pass_through_the_views_and_the_package(bank):
    variance = "FACT_BRANCH_PROFIT.QUARTERLY_PROFIT_VARIANCE"
    assert sql_edges(bank, "direct") == {
        "V_BRANCH_SCORECARD.BRANCH_CODE": {"FACT_BRANCH_PROFIT.BRANCH_CODE"},
        "V_BRANCH_SCORECARD.BRANCH_NAME": {"DIM_BRANCH.BRANCH_NAME"},
        "V_BRANCH_SCORECARD.REGION_NAME": {"DIM_BRANCH.REGION_NAME"},
        "V_BRANCH_SCORECARD.FISCAL_QUARTER": {"FACT_BRANCH_PROFIT.FISCAL_QUARTER"},
        "V_BRANCH_SCORECARD.VARIANCE_USD": {variance},
        "V_BRANCH_SCORECARD.VARIANCE_PCT": {variance, "FACT_BRANCH_PROFIT.BUDGET_PROFIT_USD"},
        "MV_REGION_SCORECARD.REGION_NAME": {"V_BRANCH_SCORECARD.REGION_NAME"},
        "MV_REGION_SCORECARD.FISCAL_QUARTER": {"V_BRANCH_SCORECARD.FISCAL_QUARTER"},
        "MV_REGION_SCORECARD.REGION_VARIANCE_USD": {"V_BRANCH_SCORECARD.VARIANCE_USD"},
        "MV_REGION_SCORECARD.BRANCHES_BEHIND": {"V_BRANCH_SCORECARD.VARIANCE_USD"},
        "BRANCH_BONUS_POOL.BRANCH_CODE": {"V_BRANCH_SCORECARD.BRANCH_CODE"},
        "BRANCH_BONUS_POOL.FISCAL_QUARTER": {"V_BRANCH_SCORECARD.FISCAL_QUARTER"},
        "BRANCH_BONUS_POOL.POOL_USD": {
            "V_BRANCH_SCORECARD.VARIANCE_USD",
            "BONUS_POLICY.SHARE_PCT",
            "BONUS_POLICY.CAP_USD",
        },
    }


def test_the_bonus_pool_traces_through_the_jobs_to_their_sources(bank):
    def ends(column):
        return {name for name, row in bank.reached(column).items() if row["final"]}

    policy = {"BONUS_POLICY.SHARE_PCT", "BONUS_POLICY.CAP_USD"}
    assert ends("POOL_USD") == ends("QUARTERLY_PROFIT_VARIANCE") | policy
    assert "PAYMENTS.FEE_CENTS" in ends("POOL_USD")
    assert {row["certainty"] for row in bank.reached("POOL_USD").values()} == {"exact"}


def test_the_scripts_agree_with_the_jobs_and_add_no_gaps(bank):
    assert {at["via"]["name"] for gap in bank.gaps() for at in gap["places"]} == {
        "Screen_Customers",
        "Export_Branch_Directory",
    }
    defined = (["COREBANK", "CORE"], ["FINDW", "MART"])
    inside = [asset for asset in bank.assets() if asset["path"][:2] in defined and len(asset["path"]) > 2]
    assert inside
    assert [asset["path"] for asset in inside if asset["virtual"]] == []


def test_a_restart_of_the_demo_imports_nothing(bank):
    before = Import.objects.count()
    demo.Command().prepare()
    assert Import.objects.count() == before == 6


def test_what_the_second_release_changes(bank):
    lines = said(Diff(bank.moment(5), bank.moment(6)))
    variance, performance = (
        f"FACT_BRANCH_PROFIT.{it}" for it in ("QUARTERLY_PROFIT_VARIANCE", "PERFORMANCE")
    )
    budget = "matched.BUDGET_PROFIT_USD"
    assert {it for it in lines if it.startswith("~")} == {
        *("~ Load_Fact_Branch_Profit", "~ Stage_Operating_Costs", "~ OPERATING_COSTS"),
        "~ COST_USD data_type[Decimal(12,2) | Decimal(18,2)]",
        f"~ svBudget [{budget} | NullToZero({budget})] feeds {performance} {variance}",
        *(f"~ PROFIT_BUDGET.BUDGET_PROFIT_USD > {it} through svBudget" for it in (variance, performance)),
    }
    assert lines >= {"+ Export_Board_Pack", "- Export_Profit_Summary", "+ COST_CATEGORY", "- GL_ACCOUNT"}
    assert Note.objects.at(bank.moment(5)).count() == Note.objects.count() > 0
