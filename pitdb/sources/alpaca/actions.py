"""Splits, dividends and changes of symbol. Mergers and removals are left to the SEC's Form 25."""

from collections.abc import Iterator
from datetime import date, timedelta

import msgspec
import polars as pl

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.prices import ACTIONS, COVERED_DAYS, EVERY_SYMBOL
from pitdb.sources.alpaca.provider import ALPACA, API, next_page, page_token
from pitdb.sources.alpaca.wanted import FIRST_DAY, in_batches
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, Params, Scope
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.price_history import covered_days, number
from pitdb.sources.records import has_fields
from pitdb.symbols import canonical

_LISTS = ("cash_dividends", "forward_splits", "reverse_splits", "stock_dividends", "spin_offs", "name_changes")
_FIELDS = ("symbol", "source_symbol", "old_symbol", "new_symbol", "ex_date", "process_date")
_RATES = ("rate", "new_rate", "old_rate")
_SEEN_FROM = date(2020, 8, 1)
"""Nothing shows that the list is whole before this."""
_PAID_WITHIN = timedelta(days=90)


def _requests(scope: Scope) -> Iterator[Params]:
    """The window goes by a dividend's pay date, so it ends far ahead."""
    window = {"start": str(FIRST_DAY), "end": f"{scope.today.year + 1}-12-31", "limit": "1000"}
    if scope.whole_market:
        yield window
    else:
        yield from ({"symbols": batch, **window} for batch in in_batches(scope.symbols))


@endpoint(
    ALPACA,
    f"{API}v1/corporate-actions",
    yields=(ACTIONS, COVERED_DAYS, SYMBOL_EVIDENCE),
    recognises=lambda capture: has_fields("corporate_actions")(capture) or has_fields("process_date")(capture),
    crawl=Crawl(
        _requests,
        refresh=DAILY,
        priority=31,
        in_bulk=True,
        window=("start", "end"),
        follow=next_page("corporate_actions"),
        may_be_absent=lambda params, today: False,
    ),
)
def corporate_actions(capture: Capture) -> Parsed:
    reply = capture.json(dict[str, msgspec.Raw])
    lists = msgspec.json.decode(reply.get("corporate_actions", capture.body), type=dict[str, msgspec.Raw])

    def listed(name: str) -> pl.DataFrame:
        rows = pl.read_json(bytes(lists.get(name, b"[]")), schema=dict.fromkeys((*_FIELDS, *_RATES), pl.String))
        return rows.with_columns(canonical(pl.col("^.*symbol$")), list=pl.lit(name))

    rows = pl.concat(map(listed, _LISTS))
    yield ACTIONS, _actions(rows.filter(pl.col("list") != "name_changes"))
    yield SYMBOL_EVIDENCE, _renames(rows.filter(list="name_changes"))
    if "types" not in capture.params and "end" in capture.params and not page_token(capture):
        first = max(date.fromisoformat(capture.params.get("start", str(capture.day))[:10]), _SEEN_FROM)
        last = min(date.fromisoformat(capture.params["end"][:10]) - _PAID_WITHIN, capture.day)
        symbols = capture.params.get("symbols", EVERY_SYMBOL).split(",")
        yield from covered_days(symbols, ("split", "dividend"), first, last)


def _actions(rows: pl.DataFrame) -> pl.DataFrame:
    is_spin_off = pl.col("list") == "spin_offs"
    value = pl.when(list="stock_dividends").then(1 + number("rate"))
    return rows.select(
        "ex_date",
        symbol=pl.coalesce("symbol", "source_symbol"),
        kind=pl.col("list").replace_strict({"cash_dividends": "dividend", "spin_offs": "spin_off"}, default="split"),
        value=pl.coalesce(value, number("new_rate") / number("old_rate"), number("rate")),
        problem=pl.when(is_spin_off).then(pl.lit("the list gives a spin-off no price factor")),
    )


def _renames(rows: pl.DataFrame) -> pl.DataFrame:
    """A new name under the old ticker is listed too, and so are CUSIPs in place of tickers."""
    are_tickers = pl.all_horizontal(pl.col("old_symbol", "new_symbol").str.contains(r"^[A-Z]+(\.[A-Z]+)*$"))
    renamed = rows.filter(are_tickers, pl.col("old_symbol") != pl.col("new_symbol"))
    return renamed.select("old_symbol", symbol="new_symbol", date="process_date", evidence=pl.lit("symbol_change"))
