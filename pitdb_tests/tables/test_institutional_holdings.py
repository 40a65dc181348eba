from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pitdb.clock.instants import as_instant
from pitdb.contract.visibility import as_stored_at, current_at
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.ownership import HOLDING_LINES
from pitdb.identity.contracts import SYMBOL_HISTORY
from pitdb.tables.cusip_links import CUSIP_LINKS, cusip_links
from pitdb.tables.filings import FILINGS
from pitdb.tables.holding_reports import HOLDING_REPORTS, holding_reports
from pitdb.tables.institutional_holdings import INSTITUTIONAL_HOLDINGS, institutional_holdings
from pitdb.tables.prices import PRICES
from pitdb_tests.support import built, frame, reasons, run

PERIOD = date(2022, 12, 31)
A, B, C = "AAAAAAAA1", "BBBBBBBB2", "CCCCCCCC3"
HINDSIGHT = INSTITUTIONAL_HOLDINGS.hindsight


def filing(day, positions, amendment_type=None, **changed):
    """Filed on that day of January 2023, at 50 dollars a share."""
    cover = {"accession": f"{day}{amendment_type}", "manager_cik": 1, "period_end": PERIOD, "amount_type": "SH"}
    cover |= {"filed_in": date(2023, 1, 1)}
    cover |= {"filing_date": date(2023, 1, day), "form": "13F-HR/A" if amendment_type else "13F-HR"}
    return [
        cover
        | {"amendment_type": amendment_type, "line": at, "cusip": cusip, "amount": n, "value_as_filed": 50 * n}
        | changed
        for at, (cusip, n) in enumerate(positions)
    ]


def reports(lines, filings=()):
    return built(holding_reports, {HOLDING_LINES: frame(HOLDING_LINES, *lines), FILINGS: frame(FILINGS, *filings)})


def holdings(reported, close=None):
    bar = {"security_id": 7, "date": date(2022, 12, 30), "close": close, "available_at": as_instant("2022-12-30 16:00")}
    links = frame(CUSIP_LINKS, {"cusip": A, "security_id": 7})
    return built(
        institutional_holdings, {HOLDING_REPORTS: reported, CUSIP_LINKS: links, PRICES: frame(PRICES, bar)}, 2022
    )


def held(rows, moment):
    return dict(current_at(rows.lazy(), HINDSIGHT, as_instant(moment)).select("cusip", "shares").collect().rows())


def test_lines_add_up_but_options_are_not_shares():
    lines = filing(10, [(A, 100), (A.lower(), 20), (A, 900), (B, 5)])
    lines[2]["put_call"] = "Put"
    rows = holdings(reports(lines))
    assert rows["kind", "amount", "shares", "security_id"].rows() == [
        ("put", 900, None, 7),
        ("shares", 120, 120, 7),
        ("shares", 5, 5, None),
    ]


def test_the_same_file_twice_is_not_added_up():
    assert reports(filing(10, [(A, 100)]) * 2)["amount"].to_list() == [100]


@pytest.mark.parametrize(("day", "dollars"), [(2, 5_000_000), (3, 5_000)])
def test_the_filing_date_decides_the_unit(day, dollars):
    assert reports(filing(day, [(A, 100)]))["value"].to_list() == [dollars]


@pytest.mark.parametrize(
    ("value", "close", "statuses"),
    [
        (5_000_000, 50, ["agrees", "unchecked"]),
        (5_000_000, 25, ["disagrees", "unchecked"]),
        (5_000, 50, ["wrong_unit", "wrong_unit"]),
        (5_000, None, ["wrong_unit", "wrong_unit"]),
        (5_000, 0.05, ["agrees", "unchecked"]),
    ],
)
def test_values_are_flagged_and_never_changed(value, close, statuses):
    rows = holdings(reports(filing(10, [(A, 100_000), (B, 100_000)], value_as_filed=value)), close)
    assert rows["value_status", "value"].rows() == [(status, value) for status in statuses]


def test_amendments_restate_or_add():
    lines = filing(10, [(A, 100), (B, 200)]) + filing(12, [(A, 100), (B, 5), (C, 300)], "NEW HOLDINGS")
    rows = holdings(reports(lines + filing(17, [(A, 100), (C, 350)], "RESTATEMENT")))
    assert held(rows, "2023-01-11") == {A: 100, B: 200}
    assert held(rows, "2023-01-13") == {A: 100, B: 205, C: 300}
    assert held(rows, "2023-01-18") == {A: 100, C: 350}
    assert rows.filter(cusip=A).height == 1


def test_a_restatement_to_nothing_ends_every_holding():
    rows = holdings(reports(filing(10, [(A, 100)]) + filing(12, [("000000000", 0)], "RESTATEMENT")))
    assert (held(rows, "2023-01-11"), held(rows, "2023-01-13")) == ({A: 100}, {})


def test_an_amendment_timed_on_its_originals_day_still_replaces_it():
    timed = {"accession": "10RESTATEMENT", "form": "13F-HR/A", "available_at": as_instant("2023-01-10 15:00")}
    lines = filing(10, [(A, 100)]) + filing(10, [(A, 110)], "RESTATEMENT")
    assert held(holdings(reports(lines, [timed | {"available_rule": "sec_acceptance"}])), "2023-01-11") == {A: 110}


def test_a_bare_table_waits_for_its_filing_and_a_bare_amendment_is_never_guessed():
    bare = filing(10, [(A, 100)], manager_cik=None, period_end=None, form=None, filing_date=None)
    listed = {
        "cik": 3,
        "accession": "10None",
        "form": "13F-HR",
        "filing_date": date(2023, 1, 10),
        "report_date": PERIOD,
    }
    assert reports(bare, [listed])["manager_cik", "period_end"].rows() == [(3, PERIOD)]
    for filings, reason in [([], "not known until"), ([listed | {"form": "13F-HR/A"}], "restates or adds")]:
        inputs = {HOLDING_LINES: frame(HOLDING_LINES, *bare), FILINGS: frame(FILINGS, *filings)}
        assert reason in reasons(run(holding_reports, inputs)[HOLDING_REPORTS])[0]


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([None, "RESTATEMENT", "NEW HOLDINGS"]),
            st.dictionaries(st.sampled_from([A, B]), st.integers(1, 3), min_size=1),
        ),
        min_size=2,
        max_size=5,
    )
)
def test_no_later_amendment_changes_what_was_known(filings):
    reported = reports(
        [line for at, (kind, held) in enumerate(filings) for line in filing(10 + at, held.items(), kind)]
    )
    cutoff = as_instant(date(2023, 1, 9 + len(filings)))
    replayed = holdings(reported.filter(pl.col("available_at") <= cutoff))
    assert as_stored_at(holdings(reported).lazy(), HINDSIGHT, cutoff).collect().equals(replayed)


def test_a_cusip_links_to_whoever_held_its_symbol_on_the_day_of_the_fail():
    spans = frame(
        SYMBOL_HISTORY,
        {"security_id": 1, "start_date": date(2010, 1, 4), "end_date": date(2020, 12, 31)},
        {"security_id": 2, "start_date": date(2021, 1, 4)},
        symbol="AB.C",
    )
    seen = [{"cusip": A, "date": date(2020, 9, 1)}, {"cusip": B, "date": date(2021, 6, 1)}]
    evidence = frame(SYMBOL_EVIDENCE, *seen, evidence="fails_to_deliver", symbol="ABC")
    links = built(cusip_links, {SYMBOL_EVIDENCE: evidence, SYMBOL_HISTORY: spans})
    assert links.rows() == [(A, None, None, 1), (B, None, None, 2)]
