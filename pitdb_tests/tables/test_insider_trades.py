from datetime import date

from pitdb.clock.instants import as_instant
from pitdb.datasets.ownership import INSIDER_LINES
from pitdb.identity.contracts import ISSUER_HISTORY
from pitdb.tables.filings import FILINGS
from pitdb.tables.insider_trades import INSIDER_TRADES, IS_COMMON_STOCK, insider_trades
from pitdb.tables.prices import PRICES
from pitdb_tests.support import CAPTURED_AT, built, frame, reasons, run

FILED = date(2024, 3, 5)
SALE = {
    **{"cik": 1, "accession": "a", "line": 1, "form": "4", "filing_date": FILED, "owner_cik": 9, "owner_count": 1},
    **{"is_director": True, "is_officer": False, "is_ten_percent_owner": False, "is_derivative": False},
    **{"transaction_date": date(2024, 3, 1), "transaction_code": "S", "shares": 100, "price": 10},
}
BARE = {"filing_date": None, "endpoint": "xml_form", "raw_sha256": "bare"}
AMENDMENT = {"accession": "b", "form": "4/A", "filing_date": date(2024, 4, 1), "original_filing_date": FILED}


def trades(*lines, filings=()):
    given = {INSIDER_LINES: frame(INSIDER_LINES, *lines, **SALE), FILINGS: frame(FILINGS, *filings)}
    given[ISSUER_HISTORY] = frame(ISSUER_HISTORY, {"security_id": 5, "cik": 1, "start_date": date(2000, 1, 3)})
    bar = {"security_id": 5, "date": SALE["transaction_date"], "available_at": as_instant("2024-03-01 16:00")}
    return built(insider_trades, given | {PRICES: frame(PRICES, bar, close=10.2)}, 2024)


def test_a_filing_is_booked_once_from_its_best_copy():
    rows = trades({"endpoint": "insider_data_set"}, {"endpoint": "complete_submission", "raw_sha256": "f"}, BARE)
    assert rows["raw_sha256"].to_list() == ["f"]


def test_a_bare_form_without_an_accession_is_not_booked_beside_its_filing_or_itself():
    unnamed = BARE | {"accession": None}
    assert trades({}, unnamed)["accession"].to_list() == ["a"]
    assert trades(unnamed, unnamed | {"raw_sha256": "reformatted"}).height == 1


def test_equal_lines_of_one_form_are_two_trades():
    assert trades({}, {"line": 2}).height == 2


def test_a_bare_form_is_dated_by_its_filing_or_else_by_its_capture():
    accepted = as_instant("2024-03-05 18:30")
    filing = {"accession": "a", "filing_date": FILED, "available_at": accepted, "available_rule": "sec_acceptance"}
    assert trades(BARE, filings=[filing])["available_at", "filing_date"].rows() == [(accepted, FILED)]
    assert trades(BARE)["available_at", "available_rule"].rows() == [(CAPTURED_AT, "captured")]


def test_an_amendment_replaces_only_the_line_that_it_corrects():
    rows = trades({}, {"line": 2, "shares": 250, "price": 11}, AMENDMENT | {"shares": 520, "price": 11})
    amended = as_instant("2024-04-01 23:59:59")
    assert rows["shares", "superseded_at"].rows() == [(100, None), (250, amended), (520, None)]


def test_a_form_that_is_filed_again_is_not_counted_twice():
    again = AMENDMENT | {"accession": "c", "filing_date": date(2024, 5, 1)}
    rows = trades(*(form | {"line": line} for form in ({}, AMENDMENT, again) for line in (1, 2)))
    assert rows.filter(rows["superseded_at"].is_null())["accession"].to_list() == ["c", "c"]


def test_a_transaction_after_its_filing_is_rejected():
    lines = frame(INSIDER_LINES, {"transaction_date": date(2024, 12, 1)}, **SALE)
    load = run(insider_trades, {INSIDER_LINES: lines}, 2024)[INSIDER_TRADES]
    assert reasons(load) == ["the transaction is dated after its filing"]


def test_one_trade_that_a_chain_of_owners_files_counts_once():
    def filed_by_three(**terms):
        return trades(
            *({"accession": f"a{owner}", "owner_cik": owner, "shares_after": 50, **terms} for owner in (7, 8, 9))
        )

    assert filed_by_three(is_ten_percent_owner=True).height == 1
    assert filed_by_three(is_direct=True).height == 3


def test_a_total_in_the_price_box_is_flagged():
    rows = trades({}, {"line": 2, "price": 1000}, {"line": 3, "transaction_date": date(2024, 2, 1)})
    assert rows.sort("line")["price_status"].to_list() == ["plausible", "impossible", "unchecked"]


def test_only_common_stock_is_common_stock():
    titles = [
        "Class A Common Stock",
        "Common Stock (with rights)",
        "6% Series B Preferred",
        "Warrants for Common Stock",
    ]
    rows = trades(*({"line": line, "security_title": title} for line, title in enumerate(titles)))
    assert sorted(rows.filter(IS_COMMON_STOCK)["security_title"]) == titles[:2]
