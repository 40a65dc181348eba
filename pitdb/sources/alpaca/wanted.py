"""Which tickers are asked for, from which day, and `asof` which day, so that a recycled one gets the right company."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from urllib.parse import parse_qs, urlsplit

import polars as pl
from polars import col

from pitdb.clock import calendar
from pitdb.sources.crawling import Params, Scope

FIRST_DAY = date(2016, 1, 1)

_SYMBOLS_A_REQUEST = 200
_REFETCHED = timedelta(days=7)
_UNSEEN_TRADING = timedelta(days=30)
"""How long a stock may trade on after the last list or filing that names it."""
# One symbol that Alpaca calls invalid fails its whole request.
_ACCEPTED = r"^[A-Z]{1,5}(\.([A-Z]|PR[A-Z]?|WS))?$"


def in_batches(symbols: Iterable[str]) -> Iterator[str]:
    accepted = (
        pl.Series(sorted(set(symbols)), dtype=pl.String).to_frame("symbol").filter(col.symbol.str.contains(_ACCEPTED))
    )
    return (",".join(batch["symbol"]) for batch in accepted.iter_slices(_SYMBOLS_A_REQUEST))


def missing_bars(scope: Scope, endpoint: str, *, is_refreshed: bool) -> Iterator[Params]:
    """Each span of a ticker is fetched whole once. If `is_refreshed`, its new days follow until it has ended."""
    spans = _with_last_answer(_spans(scope), _answers(scope.answered_on(endpoint)))
    last_close = calendar.trading_day_on_or_before(pl.lit(scope.crawl_day))
    is_behind = col.answered_on < pl.min_horizontal(last_close, col.last_seen + _UNSEEN_TRADING)
    due = spans.filter(col.answered_on.is_null() | (is_behind & is_refreshed)).with_columns(
        start=(col.answered_on - _REFETCHED).fill_null(FIRST_DAY)
    )
    for (start,), alike in due.sort("start").group_by("start", maintain_order=True):
        for asof, symbols in _shared_days(alike, scope.today).items():
            yield from ({"symbols": batch, "start": str(start), "asof": str(asof)} for batch in in_batches(symbols))


def _spans(scope: Scope) -> pl.DataFrame:
    """The `first_seen` and `last_seen` day of each holder of each symbol. One that trades today is seen today."""
    seen = scope.table("symbols_seen").sort("first_seen").collect()
    if scope.whole_market:
        wanted = col.kind.is_in(["common", "fund"]) | col.symbol.is_in(scope.watchlist)
    else:
        holders = seen.filter(col.symbol.is_in(scope.watchlist)).unique("symbol", keep="last")
        wanted = col.security_id.is_in(holders["security_id"].implode())
    is_current = col.symbol.is_last_distinct() & (
        (col.last_seen >= scope.today - _REFETCHED) | (col.symbol.is_in(scope.watchlist) & ~col.has_ended)
    )
    known = seen.with_columns(last_seen=pl.when(is_current).then(scope.today).otherwise("last_seen")).filter(wanted)
    unknown = {
        "symbol": sorted(set(scope.symbols) - set(seen["symbol"])),
        "first_seen": FIRST_DAY,
        "last_seen": scope.today,
    }
    schema = {name: seen.schema[name] for name in unknown}
    spans = pl.concat([known.select(*schema), pl.DataFrame(unknown, schema)])
    return spans.filter(col.last_seen >= FIRST_DAY).with_columns(col.first_seen.clip(FIRST_DAY, scope.today))


def _answers(answered_on: Mapping[str, date]) -> pl.DataFrame:
    queries = ((parse_qs(urlsplit(url).query), day) for url, day in answered_on.items() if "page_token" not in url)
    rows = [(query["symbols"][0], query["asof"][0], day) for query, day in queries if {"symbols", "asof"} <= set(query)]
    schema = {"symbol": pl.String, "asof": pl.String, "answered_on": pl.Date}
    answers = pl.DataFrame(rows, schema, orient="row")
    return answers.with_columns(col.symbol.str.split(","), col.asof.str.to_date("%F", strict=False)).explode("symbol")


def _with_last_answer(spans: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    ordered = spans.sort("first_seen").with_row_index("span")
    is_about_it = pl.all_horizontal(
        (col.asof >= col.first_seen) | col.is_first,
        (col.asof < col.next_first).fill_null(True),
        col.asof <= col.last_seen + _UNSEEN_TRADING,
    )
    bounded = ordered.with_columns(
        is_first=col.symbol.is_first_distinct(), next_first=col.first_seen.shift(-1).over("symbol")
    )
    last = bounded.join(answers, on="symbol").filter(is_about_it).group_by("span").agg(pl.max("answered_on"))
    return ordered.join(last, on="span", how="left")


def _shared_days(spans: pl.DataFrame, today: date) -> dict[date, list[str]]:
    """As few days as give each span one that is well inside it, so that dead tickers can share requests."""
    margin = pl.duration(days=(col.last_seen - col.first_seen).dt.total_days() // 4)
    inner = spans.select(
        "symbol",
        first=pl.when(col.last_seen >= today).then(today).otherwise(col.first_seen + margin),
        last=pl.when(col.last_seen >= today).then(today).otherwise(col.last_seen - margin),
    )
    days: dict[date, list[str]] = {}
    day = date.min
    for symbol, first, last in inner.sort("last", "symbol").iter_rows():
        day = day if first <= day else last
        days.setdefault(day, []).append(symbol)
    return days
