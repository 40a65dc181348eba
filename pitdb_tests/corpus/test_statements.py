import gzip
from datetime import UTC, date, datetime

import polars as pl
import pytest

from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.datasets.share_classes import CLASS_COUNTS
from pitdb.errors import UsageError
from pitdb.sources.sec.documents.endpoints import cover_page
from pitdb.sources.sec.submissions import submissions
from pitdb.tables.filings import filings
from pitdb_tests.support import built, parsed, pitdb

APPLE, COSTCO, GE, IBM, KRAFT_HEINZ = 320193, 909832, 40545, 51143, 1637459


def millions(rows, cik, item, period, end):
    found = rows.lazy().filter(cik=cik, item=item, period=period, period_end=date.fromisoformat(end))
    return (found.collect()["value"] / 1e6).to_list()


@pytest.mark.parametrize(("time", "income"), [("2009-10-27 16:00", []), ("2009-10-28", [5704]), ("2010-01-26", [8235])])
def test_apples_2009_income_as_it_stood(starter, time, income):
    assert millions(starter.as_of(time).table("fundamentals"), APPLE, "net_income", "FY", "2009-09-26") == income


@pytest.mark.parametrize("captured", ["2023-09-02", "2026-08-19"])
def test_either_capture_alone_gives_the_true_acceptance(corpus, captured):
    body = gzip.decompress((corpus / f"sec/submissions/{captured}/CIK0000320193.json.gz").read_bytes())
    entries, _ = parsed(
        submissions, body, FILING_ENTRIES, datetime.fromisoformat(f"{captured}T23:59:59-04:00").astimezone(UTC)
    )
    release = built(filings, {FILING_ENTRIES: entries}, 2023).filter(accession="0000320193-23-000075")
    assert release["accepted_at"].to_list() == [datetime(2023, 8, 3, 20, 30, 21, tzinfo=UTC)]


@pytest.mark.parametrize(("time", "income"), [("2019-01-01", 10_999), ("2019-07-01", 10_941)])
def test_kraft_heinz_before_and_after_its_restatement(full, time, income):
    then = full.as_of(time)
    assert millions(then.fundamentals("KHC", ["net_income"]), KRAFT_HEINZ, "net_income", "FY", "2017-12-30") == [income]
    restated = then.table("restatements").filter(cik=KRAFT_HEINZ, item="net_income", period="FY", old_value=10_999e6)
    assert restated.collect()["new_value"].to_list() == ([10_941e6] if income == 10_941 else [])


def test_fourth_quarters_are_derived_and_known_only_with_the_10_k(full):
    now, before = (full.as_of(time).table("fundamentals") for time in (None, "2023-11-03 05:00"))
    for item, value in (("revenue", 89_498), ("operating_cash_flow", 21_598)):
        assert millions(now, APPLE, item, "Q", "2023-09-30") == [value]
        assert millions(before, APPLE, item, "Q", "2023-09-30") == []
    assert millions(now, COSTCO, "net_income", "Q", "2024-09-01") == [2354]


def test_accounting_bases_never_mix(full):
    assert millions(full.history("fundamentals"), APPLE, "revenue", "Q", "2009-09-26") == [9870, 12_207]


def test_no_subsidiarys_or_acquired_companys_figure_is_taken(full):
    versions = full.history("fundamentals")
    assert millions(versions, GE, "revenue", "Q", "2011-09-30") == []  # GE Capital's 12,015 carries the total's tag
    assert 18_205 not in millions(versions, KRAFT_HEINZ, "revenue", "FY", "2014-12-28")  # Kraft's, in an 8-K


def test_a_split_is_no_restatement(full):
    figure = {"cik": APPLE, "item": "eps_diluted", "period": "FY", "period_end": date(2019, 9, 28)}
    versions = full.history("fundamentals").filter(**figure).collect()
    assert versions.select("value", "revision").rows() == [(11.89, "original"), (2.97, "split")]
    assert full.history("restatements").filter(**figure).collect().is_empty()


def test_noncontrolling_and_temporary_equity_reconcile(full):
    asked = pl.col("accession").is_in(["0001637459-25-000011", "0001104659-20-030103"])
    assert full.history("balance_checks").filter(asked).collect()["status"].to_list() == ["reconciles"] * 2


def test_ibm_from_the_data_sets(full):
    then = full.as_of("2009-08-01")
    assert millions(then.table("fundamentals"), IBM, "assets", "instant", "2009-06-30") == [103_655]
    assert then.table("industry_history").filter(cik=IBM).collect()["sic"].to_list() == [3570]


def test_the_reader_filters_and_names_what_is_wrong(starter):
    then = starter.as_of("2024-01-01")
    rows = then.fundamentals("aapl", ["revenue", "assets"], period="FY").filter(fiscal_year=2023)
    assert rows.select("item", "period_end").rows() == [("assets", date(2023, 9, 30)), ("revenue", date(2023, 9, 30))]
    with pytest.raises(UsageError, match="Did you mean 'revenue'"):
        then.fundamentals("AAPL", ["revenues"])
    with pytest.raises(UsageError, match="no period 'annual'"):
        then.fundamentals("AAPL", period="annual")


def test_the_company_page(starter_home):
    page = pitdb("company", "AAPL", "--as-of", "2024-01-01", home=starter_home).stdout
    assert all(each in page for each in ("CIK 320193", "89,498*", "reconciles", "Restatements:"))


def test_apples_trailing_eps_on_each_rows_own_split_basis(starter):
    rows = pl.DataFrame({"symbol": "AAPL", "day": [date(2020, 8, 28), date(2020, 9, 15)]})
    joined = starter.join(rows, at="day", time="close", items=["eps_diluted"], period="TTM", adjust="split")
    assert joined["eps_diluted"].to_list() == pytest.approx([13.17, 3.29], rel=0.005)


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        (
            "GOOG_10-K_0001652044-24-000022",
            [("A", "GOOGL", 5893e6, 1), ("B", None, 869e6, 1), ("C", "GOOG", 5671e6, 1)],
        ),
        ("BRK_10-K_0000950170-23-004451", [("A", "BRK.A", 590_835, 1500), ("B", "BRK.B", 1_301_100_243, 1)]),
        ("NKE_10-K_0000320187-24-000044", [("A", None, 297_897_252, None), ("B", "NKE", 1_201_461_692, 1)]),
    ],
)
def test_the_classes_on_real_cover_pages(corpus, name, classes):
    rows, _ = parsed(
        cover_page, gzip.decompress((corpus / f"samples/sec/xbrl/{name}.htm.gz").read_bytes()), CLASS_COUNTS
    )
    assert rows.select("share_class", "symbol", "shares", pl.col("conversion_rate").round()).rows() == classes
