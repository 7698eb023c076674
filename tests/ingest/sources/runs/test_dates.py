from datetime import datetime

import pytest

from ingest.sources.runs.dates import generalised

RAN = datetime(2024, 3, 2, 2, 30)


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-01",
        "20240301",
        "01032024",
        "03012024",
        "240301",
        "2024/03/01",
        "01.03.2024",
        "2024_03_01",
        "1/3/2024",
        "01-MAR-2024",
        "01Mar24",
        "2024Mar01",
        "1999-12-31",
        "year=2024/month=03/day=01",
    ],
)
def test_a_date_becomes_a_marker(spelling):
    assert generalised("pFile", f"/in/000123/sales_{spelling}.csv", RAN) == "/in/000123/sales_{date}.csv"


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("pFile", "a_20240302022959.csv", "a_{timestamp}.csv"),
        ("pFile", "a_20240302_022959.csv", "a_{timestamp}.csv"),
        ("pFrom", "2024-03-01 23:59:59.000", "{timestamp}"),
        ("pFile", "a_2024-03-01T120000Z.csv", "a_{timestamp}.csv"),
        ("pFile", "a_1709346600.csv", "a_{timestamp}.csv"),
        ("pFile", "a_202402.csv", "a_{month}.csv"),
        ("pStart", "02:30:00", "{time}"),
        ("ps.LOAD_DT", "20110630", "{date}"),
        ("pFile", "a_20240201_20240301.csv", "a_{date}_{date}.csv"),
        ("pFile", "a_20240301_000123.csv", "a_{date}_000123.csv"),
        ("pFile", "a_20240301_1201.csv", "a_{date}_1201.csv"),
    ],
)
def test_times_and_months(name, value, expected):
    assert generalised(name, value, RAN) == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("pAccountNo", "20240301"),
        ("BRANCH", "240301"),
        ("pFile", "account_20010101.csv"),
        ("pFile", "account_120240301.csv"),
        ("pFile", "branch_201112.csv"),
        ("pSortCode", "20-11-12"),
        ("pHost", "10.12.20.11"),
        ("pFile", "2024-13-45"),
        ("pUpdateKey", "20010101"),
        ("pSchema", "FIN2024"),
    ],
)
def test_numbers_that_tell_things_apart_stay(name, value):
    assert generalised(name, value, RAN) == value
