"""FRED: today's values as CSV, and the API with every vintage."""

from datetime import date, timedelta

import polars as pl

from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.truth.economy import RELEASES, SERIES
from pitdb.demo.wire.common import NOT_FOUND, WEBSITE, Query, Row, delimited, fixed, json_reply, within

_EVER = {"realtime_start": "1776-07-04", "realtime_end": "9999-12-31"}


def _window(query: Query, default: Row) -> Row:
    return {name: query.get(name, value) for name, value in default.items()}


def _today(market: Market) -> Row:
    return dict.fromkeys(_EVER, str(market.today))


def _vintages(market: Market, name: str, window: Row) -> pl.DataFrame:
    """The values that were current at some time in the window, their dates clipped to it."""
    first, last = map(date.fromisoformat, window.values())
    until = (pl.col("published_on").shift(-1).over("date") - timedelta(days=1)).fill_null(date.max)
    return (
        market.table("macro")
        .filter(series_id=name)
        .select(
            realtime_start=pl.col("published_on").clip(lower_bound=first),
            realtime_end=until.clip(upper_bound=last),
            date="date",
            value=fixed("value", 2),
            is_first=pl.col("date").is_first_distinct(),
        )
        .filter(pl.col("realtime_start") <= pl.col("realtime_end"))
    )


def _page(query: Query, head: Row, key: str, rows: list[Row] | list[date], order_by: str, most: int) -> Reply:
    order, offset = query.get("sort_order", "asc"), int(query.get("offset", 0))
    limit = min(int(query.get("limit", most)), most)
    paging = {"order_by": order_by, "sort_order": order, "count": len(rows), "offset": offset, "limit": limit}
    return json_reply(head | paging | {key: (rows if order == "asc" else rows[::-1])[offset : offset + limit]})


def _observations(market: Market, name: str, query: Query) -> Reply:
    window, output = _window(query, _today(market)), int(query.get("output_type", 1))
    rows = _vintages(market, name, window).filter(within("date", query, "observation_start", "observation_end"))
    rows = rows.filter(pl.col("is_first") | (output != 4)).drop("is_first")
    span = _window(query, {"observation_start": "1600-01-01", "observation_end": "9999-12-31"})
    head = window | span | {"units": "lin", "output_type": output, "file_type": "json"}
    return _page(query, head, "observations", rows.to_dicts(), "observation_date", 100_000)


def _publications(market: Market, names: list[str], window: Row) -> list[date]:
    rows = market.table("macro").filter(pl.col("series_id").is_in(names), within("published_on", window, *_EVER))
    return rows["published_on"].unique().sort().to_list()


def _vintage_dates(market: Market, name: str, query: Query) -> Reply:
    window = _window(query, _EVER)
    return _page(query, window, "vintage_dates", _publications(market, [name], window), "vintage_date", 10_000)


def _series(market: Market, name: str, query: Query) -> Reply:
    series, rows = SERIES[name], market.table("macro").filter(series_id=name)
    units = ("Index", "Index") if series.growth else ("Percent", "%")
    description = {
        "id": name,
        "title": f"{series.title} (simulated)",
        "observation_start": rows["date"].min(),
        "observation_end": rows["date"].max(),
        "frequency": series.frequency,
        "frequency_short": series.frequency[0],
        "units": units[0],
        "units_short": units[1],
        "seasonal_adjustment": "Not Seasonally Adjusted",
        "seasonal_adjustment_short": "NSA",
        "last_updated": f"{rows['published_on'].max() or market.today!s} 16:00:00-05",
        "popularity": 50,
        "notes": "Simulated.",
    }
    return json_reply(_today(market) | {"seriess": [_today(market) | description]})


def _release(market: Market, number: int) -> Row:
    return {"id": number, **_today(market), "name": RELEASES[number], "press_release": True, "link": WEBSITE}


def _series_release(market: Market, name: str, query: Query) -> Reply:
    return json_reply(_today(market) | {"releases": [_release(market, SERIES[name].release_id)]})


def _release_dates(market: Market, query: Query, only: int | None) -> Reply:
    window = _window(query, _EVER)
    rows = [
        {"release_id": number, **({} if only else {"release_name": title}), "date": day}
        for number, title in RELEASES.items()
        if only in (None, number)
        for day in _publications(market, [name for name in SERIES if SERIES[name].release_id == number], window)
    ]
    rows.sort(key=lambda row: str(row["date"]))
    return _page(query, window, "release_dates", rows, "release_date", 10_000 if only else 1_000)


_SERIES_ROUTES = {
    "/fred/series": _series,
    "/fred/series/observations": _observations,
    "/fred/series/vintagedates": _vintage_dates,
    "/fred/series/release": _series_release,
}


def render(market: Market, path: str, query: Query) -> Reply:
    if path in ("/graph/fredgraph.csv", "/graph/alfredgraph.csv") and (name := query["id"]) in SERIES:
        day = date.fromisoformat(query.get("vintage_date", str(market.today)))
        column = f"{name}_{day:%Y%m%d}" if "alfred" in path else name
        rows = _vintages(market, name, dict.fromkeys(_EVER, str(day)))
        return Reply(delimited(rows.select(observation_date="date", **{column: "value"})), "application/csv")
    if path in _SERIES_ROUTES:
        if query["series_id"] in SERIES:
            return _SERIES_ROUTES[path](market, query["series_id"], query)
        return json_reply({"error_code": 400, "error_message": "Bad Request.  The series does not exist."}, 400)
    if path == "/fred/releases":
        releases = [_release(market, number) | {"notes": "Simulated."} for number in RELEASES]
        return _page(query, _today(market), "releases", releases, "release_id", 1_000)
    if path in ("/fred/release/dates", "/fred/releases/dates"):
        return _release_dates(market, query, None if "releases" in path else int(query["release_id"]))
    return NOT_FOUND
