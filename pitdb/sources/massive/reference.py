"""Splits, dividends and tickers, of the whole market or of one stock."""

from collections.abc import Iterator
from datetime import date

import polars as pl

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.prices import ACTIONS, COVERED_DAYS, EVERY_SYMBOL
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, WEEKLY, Crawl, Params, Scope
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.massive.provider import FREE_HISTORY, MASSIVE, cursor_of, first_day, next_page, on_both_hosts
from pitdb.sources.price_history import Kind, covered_days, number
from pitdb.sources.records import date_part, has_fields, read_records
from pitdb.symbols import canonical

_PAGE = {"limit": "1000"}
_KINDS = {"CS": "common", "ADRC": "common", "OS": "common", "PFD": "preferred", "WARRANT": "warrant", "RIGHT": "right"}
_KINDS |= {"UNIT": "unit", "BOND": "note", "SP": "note"} | dict.fromkeys(("ETF", "ETN", "ETV", "ETS", "FUND"), "fund")
_EXCHANGES = {"XNYS": "NYSE", "XNAS": "NASDAQ", "XASE": "NYSE American", "ARCX": "NYSE Arca", "BATS": "Cboe"}


def _list_of(name: str, day: str, priority: int) -> Crawl:
    """Newest first, so that the last page shows how far back the list goes."""

    def requests(scope: Scope) -> Iterator[Params]:
        query = {f"{day}.gte": f"{first_day(scope).year}-01-01", "sort": day, "order": "desc", **_PAGE}
        yield from [query] if scope.whole_market else ({"ticker": symbol, **query} for symbol in scope.symbols)

    window = (f"{day}.gte", f"{day}.lte")
    return Crawl(requests, refresh=DAILY, priority=priority, in_bulk=True, window=window, follow=next_page(name))


@endpoint(
    MASSIVE,
    *on_both_hosts("v3/reference/splits", "stocks/v1/splits"),
    yields=(ACTIONS, COVERED_DAYS),
    recognises=has_fields("split_from", "split_to"),
    crawl=_list_of("splits", "execution_date", 31),
)
def splits(capture: Capture) -> Parsed:
    fields = {"symbol": "ticker", "ex_date": "execution_date", "new": "split_to", "old": "split_from"}
    rows = read_records(capture, fields, under="results").with_columns(value=number("new") / number("old"))
    return _listed(capture, rows, "split", "execution_date")


@endpoint(
    MASSIVE,
    *on_both_hosts("v3/reference/dividends", "stocks/v1/dividends"),
    yields=(ACTIONS, COVERED_DAYS),
    recognises=has_fields("cash_amount", "ex_dividend_date"),
    crawl=_list_of("dividends", "ex_dividend_date", 32),
)
def dividends(capture: Capture) -> Parsed:
    fields = {"symbol": "ticker", "ex_date": "ex_dividend_date", "value": "cash_amount", "currency": "currency"}
    is_foreign = pl.col("currency").str.to_uppercase() != "USD"
    rows = read_records(capture, fields, under="results")
    rows = rows.with_columns(problem=pl.when(is_foreign).then(pl.lit("the dividend is not in dollars")))
    return _listed(capture, rows, "dividend", "ex_dividend_date")


def _listed(capture: Capture, rows: pl.DataFrame, kind: Kind, day: str) -> Parsed:
    """The actions. A window's last page vouches for it: for two years, or back to its oldest row."""
    yield ACTIONS, rows.with_columns(kind=pl.lit(kind))
    known = {"ticker", "sort", "order", "limit", "cursor", f"{day}.gte"}
    if f"{day}.gte" in capture.params and capture.params.keys() <= known and not cursor_of(capture):
        reached = min([capture.day - FREE_HISTORY, *rows["ex_date"].drop_nulls().str.to_date("%F")])
        first = max(date.fromisoformat(capture.params[f"{day}.gte"]), reached)
        yield from covered_days([capture.params.get("ticker", EVERY_SYMBOL)], [kind], first, capture.day)


def _ticker_lists(scope: Scope) -> Iterator[Params]:
    return ({"market": "stocks", "active": active, **_PAGE} for active in ("true", "false") if scope.whole_market)


@endpoint(
    MASSIVE,
    *on_both_hosts("v3/reference/tickers"),
    yields=(SYMBOL_EVIDENCE,),
    recognises=has_fields("ticker", "locale", "active", "currency_name"),
    crawl=Crawl(_ticker_lists, refresh=WEEKLY, priority=12, in_bulk=True, follow=next_page("tickers")),
)
def tickers(capture: Capture) -> Parsed:
    fields = {name: name for name in ("name", "cik", "market", "type", "active", "delisted_utc")}
    fields |= {"ticker": "ticker", "exchange": "primary_exchange", "listed_on": "list_date", "seen": "last_updated_utc"}
    is_dead = pl.col("active") == "false"
    rows = read_records(capture, fields, under="results").filter(market="stocks")
    evidence = rows.with_columns(
        pl.col("exchange").replace(_EXCHANGES),
        evidence=pl.when(is_dead).then(pl.lit("vendor_delisting")).otherwise(pl.lit("vendor_listing")),
        symbol=canonical(pl.col("ticker")),
        kind=pl.col("type").replace_strict(_KINDS, default=None),
        date=pl.coalesce(pl.lit(capture.params.get("date")), date_part(pl.col("seen")), pl.lit(str(capture.day))),
        # The list dates the first day without it.
        delisted_on=pl.when(is_dead).then(date_part(pl.col("delisted_utc")).str.to_date("%F") - DAILY),
        problem=pl.when(is_dead, pl.col("delisted_utc").is_null()).then(pl.lit("delisted_on is missing")),
    )
    yield SYMBOL_EVIDENCE, evidence
