import pytest

from catalog.search import named, search
from tests.support.toy import toy


@pytest.fixture
def estate(catalog, toy_reader):
    catalog.ingest(
        toy(
            LoadPayments="PAYMENTS.PAYMENT_AMOUNT_USD > ~in.PaymentAmount;"
            "~in.PaymentAmount > FactPayment.Payment_Amount_USD",
            other="Payment.CUST_ACCT_NO > Crédit.custAcctNo;"
            "Payment.PAYMENT_AMOUNT_USD > ~l.PAYMENT_AMOUNT_USD",
        )
    )
    return catalog


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("payment", ["dw.Payment"]),
        ("FACTPAYMENT", ["dw.FactPayment"]),
        ("fact pay", ["dw.FactPayment"]),
        ("factpayment.payment amount", ["FactPayment.Payment_Amount_USD"]),
        ("acct cust", ["Payment.CUST_ACCT_NO", "Crédit.custAcctNo"]),
        ("credit", ["dw.Crédit"]),
        ("actpaym", ["dw.FactPayment"]),
        ("load", ["LoadPayments"]),
        (
            "payment amount",
            ["PAYMENTS.PAYMENT_AMOUNT_USD", "FactPayment.Payment_Amount_USD", "Payment.PAYMENT_AMOUNT_USD"],
        ),
    ],
)
def test_the_wanted_hits_come_first(estate, text, first):
    hits = [".".join(hit.path[-2:]) for hit in search(text, estate.moment())]
    assert sorted(hits[: len(first)]) == sorted(first)


@pytest.mark.parametrize("text", ["", "  ", "%", "_", "' OR 1=1 --", "zebra"])
def test_text_that_names_nothing_finds_nothing(estate, text):
    assert search(text, estate.moment()) == []


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("payments.payment_amount_usd", ["db.dw.PAYMENTS.PAYMENT_AMOUNT_USD"]),
        ("Payment.PAYMENT_AMOUNT_USD", ["db.dw.Payment.PAYMENT_AMOUNT_USD"]),
        ("PaymentAmount", ["LoadPayments.stage.~in.PaymentAmount"]),
        ("custacctno", ["db.dw.Crédit.custAcctNo"]),
        ("amount_usd", []),
    ],
)
def test_a_name_is_a_tail_of_a_path(estate, name, paths):
    assert [asset.dotted for asset in named(name, estate.moment())] == paths


def test_stored_columns_hide_link_columns_of_the_same_name(estate):
    assert [asset.type for asset in named("payment_amount_usd", estate.moment())] == ["column"] * 3


def test_concepts_are_found_by_name_and_type(estate):
    term = estate.concept("term", "Payment Amount", parent=estate.concept("category", "Payments"))
    assert search("payment am", estate.moment(), types=["term", "label"])[0].id == term
    assert [asset.id for asset in named("payments.payment amount", estate.moment())] == [term]
