"""Real exports, which cannot be shipped. These tests run where a corpus stands beside the checkout."""

import pytest

from tests.support.skips import CORPUS

pytestmark = pytest.mark.corpus


def test_the_airlines_jobs_meet_on_one_passenger_table(catalog):
    catalog.ingest(CORPUS / "datastage/airline")
    tables = [asset["path"][-1].lower() for asset in catalog.assets() if asset["type"] == "table"]
    assert tables.count("dimpassenger") == 1
    assert set(catalog.reached("DS.FactPayment.Payment_Amount_USD")) == {"PAYMENTS.PAYMENT_AMOUNT_USD"}


def test_a_retail_column_reaches_the_bonus_two_jobs_later(catalog):
    catalog.ingest(CORPUS / "datastage/retail")
    reached = catalog.reached("customer.txt.AnnualIncomek", "downstream")
    assert [row["distance"] for name, row in reached.items() if name.endswith("Bouns_Program.txt.Bouns")] == [
        2
    ]
