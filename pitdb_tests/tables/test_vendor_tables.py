from datetime import date

import pytest

from pitdb.clock.instants import as_instant as at
from pitdb.datasets.analysts import ESTIMATES
from pitdb.datasets.portfolios import DISCLOSED_TRADES, INDEX_MOVES
from pitdb.datasets.vendor_statements import LINE_ITEMS
from pitdb.engine.catalog import built_in
from pitdb.identity.contracts import ISSUER_HISTORY, SYMBOL_HISTORY
from pitdb.tables.analyst_estimates import analyst_estimates
from pitdb.tables.archive import archive
from pitdb.tables.filings import FILINGS
from pitdb.tables.portfolios import congress_trades, index_changes
from pitdb.tables.vendor_statements import VENDOR_STATEMENTS, vendor_statements
from pitdb_tests.support import built, frame, reasons, run

YEAR_END, LISTED = date(2020, 12, 31), date(2010, 1, 4)
FILED_AT = at("2021-02-20 16:30")
HOLDER = {"symbol": "AB", "security_id": 7, "start_date": LISTED}
KNOWN = {
    SYMBOL_HISTORY: frame(SYMBOL_HISTORY, HOLDER),
    ISSUER_HISTORY: frame(ISSUER_HISTORY, {"security_id": 7, "cik": 1, "start_date": LISTED}),
}


def given(*rows, form="10-K"):
    filing = {"cik": 1, "accession": "a", "form": form, "report_date": date(2020, 12, 26)}
    filing |= {"filing_date": date(2021, 2, 20), "available_at": FILED_AT, "available_rule": "sec_acceptance"}
    filing |= {"accepted_at": FILED_AT}
    item = {"symbol": "AB", "cik": 1, "layout": "standardized", "statement": "income", "period": "FY"}
    item |= {"period_end": YEAR_END, "item": "revenue", "value": 1.0}
    return KNOWN | {LINE_ITEMS: frame(LINE_ITEMS, *rows, **item), FILINGS: frame(FILINGS, filing)}


def versions(*rows, **filing):
    return built(vendor_statements, given(*rows, **filing), 2020).select("value", "available_at").rows()


@pytest.mark.parametrize("stamp", [None, YEAR_END, date(2021, 1, 25), date(2021, 2, 20)])
@pytest.mark.parametrize("cik", [1, None])
def test_a_statement_is_never_earlier_than_the_filing_it_matches(stamp, cik):
    assert versions({"filing_date": stamp, "cik": cik}) == [(1, FILED_AT)]


@pytest.mark.parametrize(("listed", "expected"), [(date(2021, 1, 15), [1]), (date(2022, 6, 1), [])])
def test_a_blank_cik_is_recovered_from_an_issuer_that_began_to_trade_soon_after(listed, expected):
    issuers = frame(ISSUER_HISTORY, {"security_id": 7, "cik": 1, "start_date": listed})
    rows = built(vendor_statements, given({"cik": None}) | {ISSUER_HISTORY: issuers}, 2020)
    assert rows["cik"].to_list() == expected


def test_a_blank_cik_under_an_unknown_symbol_is_recovered_from_the_acceptance_time():
    row = {"cik": None, "symbol": "XY", "period_end": date(2020, 12, 26), "accepted_at": FILED_AT}
    assert built(vendor_statements, given(row), 2020).select("cik", "accession").rows() == [(1, "a")]


def test_without_a_filing_the_vendors_stamp_counts_and_a_much_later_one_always():
    stamped = {"filing_date": date(2021, 6, 1), "accepted_at": at("2021-06-01 10:00")}
    assert versions(stamped, form="8-K") == versions(stamped) == [(1, at("2021-06-01 10:00"))]


@pytest.mark.parametrize(
    ("row", "form", "reason"),
    [
        ({"filing_date": YEAR_END, "accepted_at": at("2020-12-29 19:00")}, "8-K", "placeholder"),
        ({}, "8-K", "no filing date"),
        ({}, "10-Q", "listed as a year"),
        ({"filing_date": date(2021, 3, 1), "cik": None, "symbol": "XY"}, "10-K", "no filer and no security"),
    ],
)
def test_a_statement_that_cannot_be_dated_or_trusted_is_logged(row, form, reason):
    [logged] = reasons(run(vendor_statements, given(row, form=form), 2020)[VENDOR_STATEMENTS])
    assert reason in logged


@pytest.mark.parametrize("restamped", [date(2021, 3, 1), date(2021, 1, 20), date(2021, 9, 1)])
def test_a_rewritten_value_is_public_when_it_was_fetched_whatever_its_stamp(restamped):
    first = {"filing_date": date(2021, 3, 1), "captured_at": at("2022-01-03")}
    second = {"filing_date": restamped, "captured_at": at("2025-01-03"), "value": 2.0}
    assert versions(first, second, form="8-K") == [(1, at("2021-03-01 23:59:59")), (2, at("2025-01-03"))]


def test_an_amendment_in_the_same_reply_follows_its_original():
    amended = {"filing_date": date(2021, 6, 1), "value": 2.0}
    assert versions(amended, {}) == [(1, FILED_AT), (2, at("2021-06-01 23:59:59"))]


def test_an_estimate_has_a_version_for_each_change_seen():
    seen = [("2021-01-04", 1.0), ("2021-01-11", 1.0), ("2021-01-18", 1.1)]
    rows = ({"captured_at": at(day), "mean": mean} for day, mean in seen)
    estimates = frame(ESTIMATES, *rows, symbol="AB", period="Q", period_end=YEAR_END, item="eps")
    stored = built(analyst_estimates, KNOWN | {ESTIMATES: estimates})
    assert stored.select("mean", "available_at").rows() == [(1.0, at("2021-01-04")), (1.1, at("2021-01-18"))]


def test_two_like_trades_stay_two_however_often_they_are_fetched():
    trade = {"symbol": "AB", "member": "M", "transaction_date": date(2020, 1, 6), "disclosure_date": date(2022, 3, 1)}
    trades = frame(DISCLOSED_TRADES, *({"raw_sha256": file} for file in "aabb"), **trade)
    stored = built(congress_trades, KNOWN | {DISCLOSED_TRADES: trades})
    assert stored["available_at"].to_list() == [at("2022-03-01 23:59:59")] * 2


def test_a_recycled_symbol_keeps_its_removal_but_its_addition_is_not_guessed():
    heir = {"symbol": "AB", "security_id": 8, "start_date": date(2023, 1, 3)}
    spans = frame(SYMBOL_HISTORY, HOLDER | {"end_date": YEAR_END}, heir)
    changes = {"change": "added", "date": date(2015, 1, 5)}, {"change": "removed", "date": date(2021, 1, 4)}
    moves = frame(INDEX_MOVES, *changes, symbol="AB", index_name="I")
    stored = built(index_changes, {SYMBOL_HISTORY: spans, INDEX_MOVES: moves})
    assert stored.select("security_id", "change").rows() == [(7, "removed")]


ARCHIVED = {table for table in built_in().tables.values() if table.schema_name == "archive"}


def test_nothing_links_the_archive_to_a_security():
    assert set(archive.tables) == ARCHIVED
    assert not {"security_id", "cik", "cusip", "isin"} & {name for table in ARCHIVED for name in table.schema}
    assert built_in().upstream_of(archive) == ()


def test_no_table_is_built_from_the_archive_or_from_what_it_loads():
    """With no direct reader, there is no reader through other tables either."""
    forbidden = ARCHIVED | set(archive.loads.values())
    assert [step.name for step in built_in().steps if forbidden & {use.input for use in step.uses}] == ["archive"]
