from datetime import date

from pitdb.clock.instants import as_instant
from pitdb.datasets.short_selling import SHORT_POSITIONS, SHORT_SALES
from pitdb.identity.contracts import SYMBOL_HISTORY
from pitdb.tables.short_interest import SHORT_INTEREST, short_interest
from pitdb.tables.short_volume import SHORT_VOLUME, short_volume
from pitdb_tests.support import built, frame, reasons, run

YEAR_END, NEXT_CYCLE = date(2020, 12, 31), date(2021, 1, 15)
RENAMED = frame(
    SYMBOL_HISTORY,
    {"symbol": "OLD.B", "start_date": date(2010, 1, 4), "end_date": date(2021, 1, 8)},
    {"symbol": "NEW", "start_date": date(2021, 1, 11)},
    security_id=1,
)


def positions(revised_to):
    rows = frame(
        SHORT_POSITIONS,
        {"symbol": "OLDB", "cycle_date": YEAR_END, "shares_short": 100, "average_daily_volume": 400},
        {"symbol": "NEW", "cycle_date": NEXT_CYCLE, "shares_short": revised_to},
        settlement_date=YEAR_END,
    )
    return built(short_interest, {SHORT_POSITIONS: rows, SYMBOL_HISTORY: RENAMED}, 2020)


def test_a_revision_is_public_with_the_next_cycle_and_under_that_days_symbol():
    first, second = as_instant("2021-01-12 16:40"), as_instant("2021-01-27 16:40")
    assert positions(120)["shares_short", "days_to_cover", "available_at", "superseded_at"].rows() == [
        (100, 0.25, first, second),
        (120, 0.3, second, None),
    ]


def test_a_flag_that_changes_nothing_is_no_version():
    assert positions(100)["superseded_at"].to_list() == [None]


def test_two_symbols_on_one_security_are_logged_and_neither_passes_for_a_revision():
    spans = frame(SYMBOL_HISTORY, {"symbol": "ADR"}, {"symbol": "ORDF"}, security_id=1, start_date=date(2010, 1, 4))
    lines = [{"symbol": "ADR", "shares_short": 1}, {"symbol": "ORDF", "shares_short": 25}]
    rows = frame(SHORT_POSITIONS, *lines, settlement_date=YEAR_END, cycle_date=YEAR_END)
    load = run(short_interest, {SHORT_POSITIONS: rows, SYMBOL_HISTORY: spans}, 2020)[SHORT_INTEREST]
    assert reasons(load) == ["another symbol in the file is placed on the same security"] * 2


def test_a_reissued_day_is_a_correction_and_impossible_rows_are_logged():
    sales = frame(
        SHORT_SALES,
        {"short_volume": 1},
        {"short_volume": 2, "captured_at": as_instant("2026-02-01")},
        {"short_volume": 11, "date": date(2021, 1, 28)},
        symbol="NEW",
        date=date(2021, 1, 29),
        facility="CNMS",
        total_volume=10,
    )
    load = run(short_volume, {SHORT_SALES: sales, SYMBOL_HISTORY: RENAMED}, 2021)[SHORT_VOLUME]
    assert load.rows["short_volume", "available_at"].rows() == [(2, as_instant("2021-02-01 09:30"))]
    assert reasons(load) == ["the short volume is not a part of the total"]
