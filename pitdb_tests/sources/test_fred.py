import io
import json
from datetime import date, time, timedelta

import pytest

from pitdb.datasets.economy import FACTOR_VALUES, OBSERVATIONS
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Cause
from pitdb.sources.fred.observations import graph, observations
from pitdb.sources.fred.provider import FRED
from pitdb.sources.fred.releases import vintage_dates
from pitdb.sources.french.factors import factors
from pitdb_tests.support import CAPTURED_AT, parsed

PAGE = {"count": 1, "offset": 0, "limit": 10_000}


def reply(window_start, *starts, **head):
    rows = [{"realtime_start": day, "realtime_end": "9999-12-31", "date": "2020-01-01", "value": "1"} for day in starts]
    return json.dumps({"realtime_start": window_start, **PAGE, **head, "observations": rows}).encode()


def follows(endpoint, body, **params):
    return list(endpoint.crawl.follow(Capture(io.BytesIO(body), CAPTURED_AT, params=params)))


def test_a_row_clipped_to_the_window_is_no_release():
    rows, _ = parsed(observations, reply("2021-01-04", "2021-01-04", "2021-02-25"), OBSERVATIONS, series_id="GDP")
    assert rows["release_time"].to_list() == [None, time(8, 30)]
    assert rows["current_through"].to_list() == [None, None]


def test_a_reply_without_a_series_or_with_transformed_values_is_refused():
    with pytest.raises(UnreadableFile, match="--symbol"):
        parsed(observations, reply("2021-01-04", "2021-01-04"), OBSERVATIONS)
    with pytest.raises(UnreadableFile, match="transformed"):
        parsed(observations, reply("2021-01-04", "2021-01-04", units="pch"), OBSERVATIONS, series_id="GDP")


@pytest.mark.parametrize(("header", "blank"), [("DATE", "."), ("observation_date", "")])
def test_both_csv_layouts_give_the_same_rows(header, blank):
    body = f"{header},DGS10\n2020-07-02,1.5\n2020-07-03,{blank}\n".encode()
    rows, log = parsed(graph, body, OBSERVATIONS)
    assert rows.select("value", "is_market_rate", "vintage_date").rows() == [(1.5, True, None), (None, True, None)]
    assert log.is_empty()


def test_a_csv_of_an_older_vintage_keeps_that_day():
    rows, _ = parsed(graph, b"observation_date,GDP_20200730\n2020-04-01,5\n", OBSERVATIONS)
    assert rows.select("series_id", "vintage_date").rows() == [("GDP", date(2020, 7, 30))]


def test_monthly_averages_of_a_yield_do_not_pass_for_daily_values():
    rows, log = parsed(graph, b"observation_date,DGS10\n2020-06-01,1.5\n2020-07-01,1.6\n", OBSERVATIONS)
    assert rows.is_empty()
    assert "averaged" in log["reason"][0]


def test_vintages_are_asked_for_in_overlapping_windows_of_at_most_2000():
    days = [str(date(2000, 1, 1) + timedelta(days=n)) for n in range(4500)]
    asked = follows(vintage_dates, json.dumps({**PAGE, "vintage_dates": days}).encode(), series_id="X")
    windows = [(params["realtime_start"], params["realtime_end"]) for _, params in asked]
    assert windows == [("1776-07-04", days[1999]), (days[1999], days[3998]), (days[3998], days[-1])]


@pytest.mark.parametrize(("offset", "expected"), [(0, ["100"]), (100, ["200"]), (200, [])])
def test_pages_are_followed_until_the_count_is_reached(offset, expected):
    asked = follows(observations, reply("2021-01-04", count=300, offset=offset, limit=100), series_id="X")
    assert [params["offset"] for _, params in asked] == expected


def test_an_error_is_told_by_its_text():
    body = b'{"error_code":400,"error_message":"Bad Request.  The value for variable api_key is not registered."}'
    assert FRED.refusal(400, body).cause is Cause.BAD_KEY


def french(header, *lines, database="CRSP"):
    return "\r\n".join([f"This file was created using the 202401 {database} database.", "", header, *lines]).encode()


def test_factors_are_fractions_at_month_ends_without_the_annual_block():
    body = french(",Mom   ", "202001,   1.50", "202002, -99.99", "", "Annual Factors:", ",Mom", "  2020,  9.00")
    rows, log = parsed(factors, body, FACTOR_VALUES)
    assert rows.select(*FACTOR_VALUES.columns).rows() == [("mom", "monthly", date(2020, 1, 31), 0.015)]
    assert log["reason"].to_list() == ["value is missing"]


def test_the_three_factor_smb_is_kept_apart():
    rows, _ = parsed(factors, french(",Mkt-RF,SMB,HML,RF", "20200102,1,2,3,4"), FACTOR_VALUES)
    assert rows["factor"].to_list() == ["mkt_rf", "smb_ff3", "hml", "rf"]
    assert set(rows["frequency"]) == {"daily"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (french(",Mom", "20200103,1", "20200110,1"), "weekly"),
        (french(",Mkt-RF,SMB,HML,RF", "202001,1,2,3,4", database="Bloomberg"), "only the US"),
    ],
)
def test_files_that_only_look_like_the_us_factors_are_refused(body, cause):
    with pytest.raises(UnreadableFile, match=cause):
        parsed(factors, body, FACTOR_VALUES)
