"""Values: today's as CSV without a key, and every vintage through the API."""

import re
from collections.abc import Iterator
from datetime import date

import msgspec
import polars as pl

from pitdb.datasets.economy import OBSERVATIONS
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, Params, Scope
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.fred.provider import API, FRED, next_page
from pitdb.sources.fred.series import IS_MARKET_RATE, MARKET_RATES, RELEASE_TIMES, series_asked
from pitdb.sources.records import has_fields, read_records

_GRAPH_HEADER = re.compile(rb"(observation_date(,\w+)+|DATE,[A-Z0-9_]+)\r?\n")
_COLUMN = r"^(?<series_id>.+?)(?:_(?<vintage>\d{8}))?$"
_FIELDS = {"date": "date", "value": "value", "vintage_date": "realtime_start", "current_through": "realtime_end"}
_STILL_CURRENT = "9999-12-31"
_RESHAPED = "its values were transformed or averaged, and would be mixed with the series' own"
_MIN_HISTORY_DAYS = 500


class _Request(msgspec.Struct):
    realtime_start: str
    units: str = "lin"
    output_type: int = 1


def _market_rates(scope: Scope, series_name: str, start_name: str) -> Iterator[Params]:
    """A daily series is fetched whole until its history is stored, and then from the year before its last value."""
    stored = scope.table("economic_series").group_by("series_id").agg(pl.max("date").dt.year(), pl.len())
    last_year = dict(stored.filter(pl.col("len") > _MIN_HISTORY_DAYS).drop("len").collect().iter_rows())
    for series in MARKET_RATES:
        yield {series_name: series} | ({start_name: f"{last_year[series] - 1}-01-01"} if series in last_year else {})


def _graphs(scope: Scope) -> Iterator[Params]:
    """Nothing where there is a key, since the API is more dependable."""
    if not scope.has_key:
        yield from _market_rates(scope, "id", "cosd")
        yield from ({"id": series} for series in RELEASE_TIMES)


@endpoint(
    FRED,
    "https://fred.stlouisfed.org/graph/fredgraph.csv?id={id}",
    "https://alfred.stlouisfed.org/graph/alfredgraph.csv?id={id}",
    yields=(OBSERVATIONS,),
    recognises=lambda capture: bool(_GRAPH_HEADER.match(capture.head)),
    crawl=Crawl(_graphs, refresh=DAILY, priority=45),
    needs_key=False,
)
def graph(capture: Capture) -> Parsed:
    """ALFRED names a column `GDP_20200730` for the day whose values it holds."""
    table = pl.read_csv(capture.body, infer_schema=False)
    if table.columns[0] not in ("observation_date", "DATE") or table.width < 2:
        raise UnreadableFile("it is not a CSV file of FRED's")
    rows = table.rename({table.columns[0]: "date"}).unpivot(index="date")
    column = pl.col("variable").str.extract_groups(_COLUMN).struct
    day = column["vintage"].str.to_date("%Y%m%d")
    yield OBSERVATIONS, _finished(rows.with_columns(column["series_id"], vintage_date=day, current_through=day))


@endpoint(
    FRED,
    f"{API}series/observations?series_id={{series_id}}&file_type=json",
    yields=(OBSERVATIONS,),
    recognises=has_fields("realtime_start", "date", "value"),
    crawl=Crawl(
        lambda scope: _market_rates(scope, "series_id", "observation_start"),
        refresh=DAILY,
        settles_on=lambda params: date.min if "realtime_end" in params else date.max,
        priority=46,
        follow=next_page("observations"),
    ),
)
def observations(capture: Capture) -> Parsed:
    """A row that starts with the window asked for was clipped to it: current by then, but maybe not released then."""
    series = series_asked(capture)
    if capture.head.lstrip().startswith(b"["):
        rows = read_records(capture, _FIELDS)
        window_start = pl.min("vintage_date")
    else:
        request = capture.json(_Request)
        if request.units != "lin" or request.output_type in (2, 3) or "frequency" in capture.params:
            raise UnreadableFile(_RESHAPED)
        rows = read_records(capture, _FIELDS, under="observations")
        window_start = pl.lit(request.realtime_start)
    rows = rows.with_columns(
        pl.col("current_through").replace(_STILL_CURRENT, None),
        series_id=pl.lit(series),
        release_time=pl.when(pl.col("vintage_date") > window_start).then(pl.lit(RELEASE_TIMES.get(series), pl.Time)),
    )
    asked_for_today = capture.url and not capture.params.keys() & {"realtime_start", "realtime_end", "vintage_dates"}
    yield OBSERVATIONS, _finished(rows.drop("vintage_date", "current_through") if asked_for_today else rows)


def _finished(rows: pl.DataFrame) -> pl.DataFrame:
    is_market_rate = pl.col("series_id").str.contains(IS_MARKET_RATE)
    has_value = pl.col("value").fill_null(".") != "."
    days = pl.col("date").str.to_date("%Y-%m-%d", strict=False).filter(has_value).unique().sort()
    # A month's average yield is dated on its first day, so a day's lag would be look-ahead of weeks.
    is_averaged = days.diff().dt.total_days().min().over("series_id") >= 7
    return rows.with_columns(
        pl.when(has_value).then("value"),
        is_market_rate=is_market_rate,
        problem=pl.when(is_market_rate & is_averaged).then(pl.lit(_RESHAPED)),
    )
