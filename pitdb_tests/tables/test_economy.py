from datetime import date, time

from pitdb.clock.instants import as_instant as at
from pitdb.datasets.economy import ECONOMIC_EVENTS, FACTOR_VALUES, OBSERVATIONS
from pitdb.tables.economic_releases import economic_releases
from pitdb.tables.economic_series import ECONOMIC_SERIES, economic_series
from pitdb.tables.factor_returns import factor_returns
from pitdb_tests.support import built, frame, reasons, run

FIRST, SECOND, THIRD = date(2020, 7, 30), date(2020, 8, 27), date(2020, 9, 30)
RELEASED = time(8, 30)


def vintage(value, day, through=None, release_time=RELEASED):
    return {"value": value, "vintage_date": day, "current_through": through, "release_time": release_time}


def download(value, captured, **more):
    return {"value": value, "captured_at": at(captured), "raw_sha256": captured, **more}


def observed(*rows, **shared):
    shared = {"series_id": "X", "date": date(2020, 4, 1), "is_market_rate": False} | shared
    return {OBSERVATIONS: frame(OBSERVATIONS, *rows, **shared)}


def history(*rows, **shared):
    return built(economic_series, observed(*rows, **shared)).select("value", "available_at").rows()


def test_a_download_that_repeats_a_vintage_or_lags_it_adds_nothing():
    vintages = vintage(1, FIRST, date(2020, 8, 26)), vintage(2, SECOND)
    downloads = download(1, "2020-08-01"), download(1, "2020-08-27 08:35"), download(2, "2020-09-01")
    assert history(*vintages, *downloads) == [(1, at("2020-07-30 08:30")), (2, at("2020-08-27 08:30"))]


def test_a_download_after_the_last_vintage_is_a_revision_at_its_capture():
    first = vintage(1, FIRST) | {"captured_at": at("2020-08-01")}
    assert history(first, download(2, "2020-09-01")) == [(1, at("2020-07-30 08:30")), (2, at("2020-09-01"))]


def test_a_clipped_window_is_no_release_and_alone_is_known_by_the_end_of_its_day():
    clipped = vintage(1, SECOND, release_time=None)
    assert history(vintage(1, FIRST, SECOND), clipped) == [(1, at("2020-07-30 08:30"))]
    assert history(clipped) == [(1, at("2020-08-27 23:59:59"))]


def test_a_withdrawn_value_is_a_version_without_one():
    rows = history(vintage(1, FIRST), vintage(None, SECOND), vintage(1, THIRD))
    assert [value for value, _ in rows] == [1, None, 1]


def test_a_yield_is_public_a_trading_day_later_and_its_correction_only_when_seen():
    rows = history(download(1.5, "2024-01-02"), download(1.6, "2025-01-02"), date=date(2020, 7, 2), is_market_rate=True)
    assert rows == [(1.5, at("2020-07-06 23:59:59")), (1.6, at("2025-01-02"))]


def test_a_date_that_never_had_a_value_and_a_forecast_are_logged():
    rows = observed(download(None, "2024-01-02"), vintage(1, FIRST) | {"date": THIRD})
    load = run(economic_series, rows)[ECONOMIC_SERIES]
    assert load.rows.is_empty()
    assert len(set(reasons(load))) == 2


def test_a_shorter_download_erases_nothing():
    old, new = {"date": date(2019, 1, 1)}, {"date": date(2020, 1, 1)}
    rows = history(download(1, "2021-01-04", **old), download(2, "2021-01-04", **new), download(2, "2022-01-04", **new))
    assert rows == [(1, at("2021-01-04")), (2, at("2021-01-04"))]


def test_an_old_file_imported_late_is_no_revision():
    january, february = {"date": date(2020, 1, 31)}, {"date": date(2020, 2, 29)}
    newer = download(0.02, "2021-01-04", **january), download(0.03, "2021-01-04", **february)
    rows = frame(FACTOR_VALUES, *newer, download(0.01, "2022-01-04", **january), factor="hml", frequency="monthly")
    assert built(factor_returns, {FACTOR_VALUES: rows})["value"].to_list() == [0.02, 0.03]


def test_a_past_release_is_known_on_its_day_but_a_schedule_or_consensus_when_fetched():
    events = frame(
        ECONOMIC_EVENTS,
        {"event": "a", "date": FIRST},
        {"event": "b", "date": date(2021, 2, 1)},
        {"event": "c", "date": FIRST, "estimate": 1.0},
        captured_at=at("2021-01-04"),
    )
    stamps = built(economic_releases, {ECONOMIC_EVENTS: events})["available_at"].to_list()
    assert stamps == [at("2020-07-30 23:59:59"), at("2021-01-04"), at("2021-01-04")]


def test_a_change_of_unit_withdraws_the_values_that_it_did_not_reach():
    def as_of_february(newest):
        first = [download(value, "2021-01-04", date=day) for value, day in ((0.5, FIRST), (0.6, SECOND))]
        rows = built(economic_series, observed(*first, download(newest, "2021-02-01", date=SECOND)))
        return rows.filter(rows["superseded_at"].is_null())["value"].to_list()

    assert as_of_february(600) == [None, 600]
    assert as_of_february(0.7) == [0.5, 0.7]
