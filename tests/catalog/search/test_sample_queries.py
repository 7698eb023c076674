"""What people would type, and what they would want first. The wanted hits are model-labelled."""

import pytest
from django.db import transaction
from django.test import override_settings

from catalog.moments import now
from catalog.search import named, search
from catalog.search.results import results
from headwater.management.commands.demo import Command as Demo

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("bank")]
# The query, the first hit's type, the end of its path, and why it matched.
QUERIES = [
    ("FACT_PAYMENT", "table", "MART.FACT_PAYMENT", "exact"),
    ("factpayment", "table", "MART.FACT_PAYMENT", "exact"),
    ("payments", "table", "CORE.PAYMENTS", "exact"),
    ("customer", "table", "CORE.CUSTOMERS", "plural"),
    ("Load_Fact_Payment", "job", "Load_Fact_Payment", "exact"),
    ("Quarterly Profit Variance", "term", "Quarterly Profit Variance", "exact"),
    ("BRANCH_CODE", "term", "Branch Code", "exact"),
    ("finance data office", "steward", "Finance Data Office", "exact"),
    ("/data/finance/outbound/board_pack_regions.csv", "file", "board_pack_regions.csv", "exact"),
    ("Convert_To_USD", "stage", "Load_Fact_Payment.Convert_To_USD", "exact"),
    ("principalOutstanding", "column", "PRINCIPAL_OUTSTANDING", "exact"),
    ("chart acc", "table", "CHART_OF_ACCOUNTS", "words"),
    ("cases sanctions", "table", "SANCTIONS_CASES", "words"),
    ("fee charged", "variable", "svFeeCharged", "words"),
    ("mask names", "rule", "Mask names outside production", "words"),
    ("ournal_lin", "table", "JOURNAL_LINES", "infix"),
    ("CORE.CUSTOMERS.LEGAL_NAME", "column", "CORE.CUSTOMERS.LEGAL_NAME", "qualified"),
    ("[dim_customer].[legal_name]", "column", "DIM_CUSTOMER.LEGAL_NAME", "qualified"),
    ("findw.dim_branch", "table", "FINDW.MART.DIM_BRANCH", "qualified"),
    ("cash_orders.csv.branch_code", "field", "cash_orders.csv.BRANCH_CODE", "qualified"),
    ("income.revenue", "term", "Income.Revenue", "qualified"),
    ("fact_payment.fee", "column", "FACT_PAYMENT.FEE_INCOME_USD", "path"),
    ("customers legal name", "column", "CUSTOMERS.LEGAL_NAME", "path"),
    ("fact paymnet", "table", "FACT_PAYMENT", "exact"),
    ("quaterly proffit", "term", "Quarterly Profit Variance", "words"),
    ("kournal lines", "table", "JOURNAL_LINES", "exact"),
    ("outstandnig principle", "column", "PRINCIPAL_OUTSTANDING", "words"),
    ("credit lombard", "term", "Crédit Lombard", "exact"),
    ("opérating cösts", "table", "OPERATING_COSTS", "exact"),
    ("QPV", "term", "Quarterly Profit Variance", "same_meaning"),
    ("kyc", "term", "Risk Rating", "same_meaning"),
    ("foreign exchange quotes", "table", "FX_QUOTES", "same_meaning"),
    ("margin percentage", "column", "MARGIN_PCT", "same_meaning"),
    ("PMT_AMT_USD", "column", "FACT_PAYMENT.PAYMENT_AMOUNT_USD", "same_meaning"),
    ("amt cents", "column", "PAYMENTS.AMOUNT_CENTS", "same_meaning"),
    ("revenue usd", "column", "FACT_BRANCH_PROFIT.TOTAL_INCOME_USD", "same_meaning"),
    ("profit gap", "term", "Quarterly Profit Variance", "replaces"),
    ("identity papers", "term", "Customer Name", "description"),
    ("public holidays", "table", "MART.DIM_DATE", "description"),
    ("rebuilds sales region", "job", "Load_Dim_Branch", "description"),
    ("NullToZero", "variable", "Compute_Variance.svBudget", "code"),
    ("row_number partition", "stage", "Load_Dim_Customer.Latest_Versions", "code"),
    ("AMOUNT_CENTS / 100", "stage", "Settled_Payments", "code"),
    ("from v_branch_scorecard bonus_policy", "procedure", "ALLOCATE_POOLS", "code"),
    ("create materialized", "view", "MV_REGION_SCORECARD", "code"),
    ("create package body", "script", "pkg_branch_bonus.sql", "code"),
]


@pytest.fixture(scope="module")
def bank(django_db_setup, django_db_blocker, tmp_path_factory):
    home = tmp_path_factory.mktemp("bank")
    with django_db_blocker.unblock(), transaction.atomic():
        with override_settings(HOME=home, MEDIA_ROOT=home / "uploads"):
            Demo().prepare()
        yield
        transaction.set_rollback(True)


def page(text, **filters):
    return results(text, filters, now(), 0, 100)


def hits(text, **filters):
    return [hit for row in page(text, **filters)["rows"] for hit in row["hits"]]


def short(hit):
    return ".".join(hit["asset"]["path"][-2:])


def marks(pieces):
    return "".join(f"[{it['text']}]" if it["marked"] else it["text"] for it in pieces)


def counts(text, facet, **filters):
    (found,) = (it for it in page(text, **filters)["facets"] if it["name"] == facet)
    return {value["label"]: value["count"] for value in found["values"]}


def id_of(name):
    return named(name, now())[0].id


@pytest.mark.parametrize(("text", "type", "tail", "reason"), QUERIES)
def test_the_wanted_hit_is_first(text, type, tail, reason):
    first = search(text, now())[0]
    assert (first.type, first.dotted[-len(tail) :]) == (type, tail)
    hit = hits(text)[0]
    assert (hit["asset"]["id"], hit["why"]["reason"]) == (first.id, reason)


@pytest.mark.parametrize(
    ("text", "then", "why"),
    [
        ("customer name", "CUSTOMERS.LEGAL_NAME", "Has the term Customer Name"),
        ("bonus pool", "BRANCH_BONUS_POOL.POOL_USD", "Has the term Bonus Pool"),
        ("revenue", "Income.Total Income", "In the glossary: “total income” for “revenue”"),
        ("total income", "Income.Revenue", "In the glossary: “revenue” for “total income”"),
    ],
)
def test_a_term_is_followed_by_its_synonyms_and_assets(text, then, why):
    assert [(short(hit), hit["why"]["text"]) for hit in hits(text)][1] == (then, why)


def test_a_deprecated_term_follows_and_shows_its_replacement():
    new, old = hits("profit gap")[:2]
    assert (new["why"]["text"], old["asset"]["name"]) == ("Replaces Profit Gap", "Profit Gap")
    assert old["replaced_by"]["id"] == new["asset"]["id"]


def test_only_a_query_that_finds_nothing_is_mended():
    instead = {text: page(text)["searched_instead"] for text in ("mart.dim_brnach", "branch", "xylophone")}
    assert instead == {"mart.dim_brnach": "mart.dim branch", "branch": "", "xylophone": ""}


def test_link_columns_come_after_stored_ones_and_fold_under_their_jobs():
    rows = page("BRANCH_CODE")["rows"]
    types = [row["hits"][0]["asset"]["type"] for row in rows if row["hits"][0]["why"]["reason"] == "exact"]
    assert list(dict.fromkeys(types)) == ["term", "column", "field", "definition_column", "stage_column"]
    folded = [row for row in rows if row["job"]]
    assert len({row["job"]["id"] for row in folded}) == len(folded) > 5
    for row in folded:
        assert {hit["asset"]["path"][2] for hit in row["hits"]} == {row["job"]["name"]}


def test_a_snippet_marks_the_words_and_knows_its_line(client_as):
    assert marks(hits("nulltozero")[0]["why"]["snippet"]) == "[NullToZero](matched.BUDGET_PROFIT_USD)"
    assert marks(hits("acc chart")[0]["name"]) == "[CHART]_OF_[ACC]OUNTS"
    why = hits("join dim_branch", type=["view"])[0]["why"]
    assert marks(why["snippet"]).startswith("[JOIN] MART.[DIM_BRANCH] b ON")
    there = client_as("viewer").get(
        f"/api/v1/documents/{why['document']}/", {"line": why["line"], "around": 0}
    )
    assert "JOIN MART.DIM_BRANCH b" in there.json()["lines"][0]


def test_the_type_facet_lists_terms_and_tables_before_link_columns():
    types = list(counts("customer", "type"))
    assert max(types.index("Terms"), types.index("Tables")) < types.index("Link columns")


def test_facets_count_hits_and_leave_their_own_choice_out():
    columns = {"type": ["column"]}
    assert counts("legal_name", "steward", **columns) == {"Finance Data Office": 1, "Retail Operations": 1}
    assert counts("legal_name", "type", **columns) == counts("legal_name", "type")
    assert counts("legal_name", "term") == {"Customer Name": 1}
    assert counts("legal_name", "label") == {"Personal data": 1}
    assert counts("legal_name", "source", **columns)["Core banking"] == 1
    for facet, value in (
        ("steward", id_of("Retail Operations")),
        ("term", id_of("Customer Name")),
        ("label", id_of("Personal data")),
        ("source", "Core banking"),
    ):
        assert list(map(short, hits("legal_name", **columns, **{facet: [value]}))) == ["CUSTOMERS.LEGAL_NAME"]
    assert counts("legal_name", "label", label=[id_of("Board reporting")])["Board reporting"] == 0


@pytest.mark.parametrize(
    "text", ["b", "branch", "mart.branch_code", "payment amount usd", "paymnet", "select"]
)
def test_the_number_of_queries_is_bounded(text, django_assert_max_num_queries):
    with django_assert_max_num_queries(70):
        assert page(text)["rows"]
