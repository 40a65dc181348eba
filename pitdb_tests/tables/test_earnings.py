from datetime import date, timedelta

import pytest

from pitdb.clock.instants import as_instant
from pitdb.datasets.earnings import VENDOR_REPORTS
from pitdb.identity.contracts import ISSUER_HISTORY, KIND_HISTORY, SECURITY, SYMBOL_HISTORY
from pitdb.tables.action_coverage import ACTION_COVERAGE
from pitdb.tables.all_splits import ALL_SPLITS
from pitdb.tables.earnings import EARNINGS, EARNINGS_CALENDAR
from pitdb.tables.earnings.build import earnings
from pitdb.tables.filings import FILINGS
from pitdb.tables.fundamentals import ORIGINAL_FILINGS
from pitdb_tests.support import built, frame, reasons, run

SINCE = {"security_id": 1, "cik": 7, "symbol": "AAA", "start_date": date(2000, 1, 1), "is_primary": True}
IDENTITY = {table: frame(table, SINCE) for table in (SECURITY, SYMBOL_HISTORY, ISSUER_HISTORY, KIND_HISTORY)}
REPORT = {
    "symbol": "AAA",
    "source": "alphavantage",
    "report_date": date(2020, 4, 28),
    "period_end": date(2020, 3, 31),
    "eps_actual": 1.25,
    "eps_estimate": 1.0,
}


def filing(form, accepted, report_date=None, items="2.02,9.01"):
    at = as_instant(accepted)
    day = date.fromisoformat(accepted[:10])
    stamps = {"accepted_at": at, "available_at": at, "filing_date": day, "report_date": report_date or day}
    return {"cik": 7, "accession": accepted, "form": form, "items": items, **stamps}


def given(reports=(), filings=(), **tables):
    others = {"splits": ALL_SPLITS, "coverage": ACTION_COVERAGE, "filed": ORIGINAL_FILINGS}
    return {
        **IDENTITY,
        VENDOR_REPORTS: frame(VENDOR_REPORTS, *reports, **REPORT),
        FILINGS: frame(FILINGS, *filings),
        **{others[name]: frame(others[name], *rows, security_id=1) for name, rows in tables.items()},
    }


@pytest.mark.parametrize(
    ("told", "accepted", "timing", "base", "reaction"),
    [
        (None, None, "unknown", 27, 29),
        ("before_open", None, "before_open", 27, 28),
        ("after_close", None, "after_close", 28, 29),
        (None, "2020-04-28 07:00", "before_open", 27, 28),
        (None, "2020-04-28 12:00", "during", 27, 28),
        (None, "2020-04-28 16:30", "after_close", 28, 29),
        ("before_open", "2020-04-28 16:30", "before_open", 27, 28),
        ("after_close", "2020-04-28 07:00", "before_open", 27, 28),
        (None, "2020-04-29 07:00", "unknown", 27, 29),
        (None, "2020-04-27 16:30", "after_close", 27, 28),
        (None, "2020-04-02 07:00", "unknown", 27, 29),
    ],
)
def test_the_reaction_runs_from_the_last_close_before_the_news_to_the_first_after(
    told, accepted, timing, base, reaction
):
    rows = built(earnings, given([{"timing": told}], [filing("8-K", accepted)] if accepted else []))
    assert rows.select("timing", "base_date", "reaction_date").rows() == [
        (timing, date(2020, 4, base), date(2020, 4, reaction))
    ]


def test_pre_market_before_2004_is_unknown():
    old = {"timing": "before_open", "report_date": date(2002, 4, 23), "period_end": date(2002, 3, 31)}
    assert built(earnings, given([old]))["timing"].to_list() == ["unknown"]


def test_a_report_dated_at_its_period_end_is_a_placeholder():
    load = run(
        earnings, given([{"report_date": date(2020, 3, 31)}], [filing("10-Q", "2020-05-01 16:00", date(2020, 3, 28))])
    )[EARNINGS]
    assert load.rows.is_empty()
    assert "placeholder" in reasons(load)[0]


def test_without_a_vendor_the_report_is_the_last_8k_before_the_10q_and_is_known_only_then():
    filings = [
        filing("8-K", "2020-04-02 09:00"),
        filing("8-K", "2020-04-28 16:30"),
        filing("10-Q", "2020-05-01 16:00", date(2020, 3, 28)),
        filing("8-K", "2020-05-15 09:00"),
    ]
    [row] = built(earnings, given(filings=filings)).iter_rows(named=True)
    assert (row["period_end"], row["announced_at"]) == (date(2020, 3, 28), as_instant("2020-04-28 16:30"))
    assert row["available_at"] == as_instant("2020-05-01 16:00")
    assert built(earnings, given([{}], filings)).select("period_end", "source").rows() == [
        (date(2020, 3, 28), "alphavantage")
    ]


def test_a_stock_has_the_reports_of_its_old_and_its_new_holding_company():
    old = [filing("8-K", "2020-04-28 16:30"), filing("10-Q", "2020-05-01 16:00", date(2020, 3, 31))]
    new = [filing("8-K", "2020-07-28 16:30"), filing("10-Q", "2020-07-31 16:00", date(2020, 6, 30))]
    links = [SINCE | {"end_date": date(2020, 6, 30)}, SINCE | {"cik": 8, "start_date": date(2020, 7, 1)}]
    inputs = given(filings=old + [each | {"cik": 8} for each in new]) | {ISSUER_HISTORY: frame(ISSUER_HISTORY, *links)}
    assert built(earnings, inputs).select("security_id", "cik").rows() == [(1, 7), (1, 8)]


def test_an_8k_that_comes_with_a_late_10k_is_not_the_next_quarter_s_report():
    filings = [
        filing("8-K", "2020-06-05 08:00"),
        filing("10-K", "2020-06-05 08:10", date(2019, 12, 31)),
        filing("10-Q", "2020-08-12 16:00", date(2020, 3, 31)),
    ]
    assert built(earnings, given(filings=filings)).is_empty()
    assert built(earnings, given(filings=filings[::2]))["period_end"].to_list() == [date(2020, 3, 31)]


def test_later_splits_are_undone():
    split = [{"ex_date": date(2020, 8, 31), "value": 4.0}]
    coverage = [{"kind": "split", "start_date": date(2000, 1, 1), "end_date": date(2026, 1, 1)}]

    def eps(**tables):
        return built(earnings, given([{}], **tables)).select("eps_actual", "eps_estimate", "eps_basis").row(0)

    assert eps(splits=split, coverage=coverage) == (5.0, 4.0, "as_announced")
    assert eps(splits=split) == (5.0, 4.0, "unverified")


def test_the_filed_eps_shows_where_a_vendor_stopped_adjusting():
    """It has applied a split of 1 for 10 to the last six reports only."""
    ends = [date(2016, 3, 31) + timedelta(91 * quarter) for quarter in range(12)]
    reports = [
        {"period_end": end, "report_date": end + timedelta(25), "eps_actual": 0.4 if quarter < 6 else 4.0}
        for quarter, end in enumerate(ends)
    ]
    filed = [{"cik": 7, "item": "eps_diluted", "period": "Q", "period_end": end, "value": 0.37} for end in ends]
    rows = built(earnings, given(reports, splits=[{"ex_date": date(2021, 8, 2), "value": 0.1}], filed=filed))
    assert rows["eps_actual"].to_list() == [0.4] * 12


def test_an_edited_eps_is_a_new_version_and_another_vendor_is_a_duplicate():
    edited = {"eps_actual": 1.3, "captured_at": as_instant("2026-02-01")}
    other = {"source": "fmp", "report_date": date(2020, 4, 29), "period_end": None, "eps_actual": 9.0}
    rows = built(earnings, given([{}, edited, other]))
    assert rows.select("eps_actual", "available_rule").rows() == [(1.25, "report_time"), (1.3, "captured")]


def test_only_an_estimate_captured_before_the_news_is_point_in_time():
    before = {"eps_actual": None, "eps_estimate": 0.9, "captured_at": as_instant("2020-04-20")}
    columns = ("eps_estimate", "estimate_is_pit", "estimate_at")
    assert built(earnings, given([{}, before])).select(columns).rows() == [(0.9, True, before["captured_at"])]
    assert built(earnings, given([{}])).select(columns[:2]).rows() == [(1.0, False)]
    assert built(earnings, given([{}, before]), table=EARNINGS_CALENDAR)["eps_estimate"].to_list() == [0.9]
