"""Bars with CRSP's own returns, actions, ticker spells and delistings, all by PERMNO."""

import polars as pl

from pitdb.contract.ordering import continues
from pitdb.datasets.identity import DELISTING_RETURNS, SYMBOL_EVIDENCE
from pitdb.datasets.prices import ACTIONS, BARS, COVERED_DAYS
from pitdb.datasets.share_classes import LISTED_COUNTS
from pitdb.sources.capture import Capture
from pitdb.sources.crsp.layouts import DAYS, EXPECTED, PRICES, read_days
from pitdb.sources.endpoint import Parsed, Provider, endpoint
from pitdb.sources.price_history import actions_beside_bars
from pitdb.symbols import canonical, own_id
from pitdb.tabular import header_of, read_table

CRSP = Provider("crsp", "CRSP")

_EXCHANGES = {"1": "N", "2": "A", "3": "Q", "4": "R"}
_EXCHANGE_NAMES = {"N": "NYSE", "A": "NYSE American", "Q": "Nasdaq", "R": "NYSE Arca"}
_FUND_SHARE_CODES = ["14", "15", "24", "44", "73", "74", "FUND"]
_REASON_BY_HUNDREDS = {2: "acquisition", 3: "exchange_offer", 4: "liquidation", 5: "dropped"}
_REASON_BY_ACTION = {"MER": "acquisition", "GEX": "exchange_offer", "GLI": "liquidation", "GDR": "dropped"}
_BANKRUPTCY_CODE = 574


def _is_export(capture: Capture) -> bool:
    names = header_of(capture.file, EXPECTED)
    return "permno" in names and not names.isdisjoint(DAYS) and not names.isdisjoint(PRICES)


@endpoint(
    CRSP, yields=(BARS, ACTIONS, COVERED_DAYS, SYMBOL_EVIDENCE, DELISTING_RETURNS, LISTED_COUNTS), recognises=_is_export
)
def daily(capture: Capture) -> Parsed:
    rows = read_days(read_table(capture.body, EXPECTED))
    ends = pl.col("is_after_last_trade") | ((pl.col("delisting_code") >= 200) & pl.col("close").is_null())
    bars = rows.filter(~ends.fill_null(False))
    columns = ("symbol", "date", "open", "high", "low", "close", "volume", "ret")
    yield BARS, bars.select(*columns, ret_basis=pl.lit("stated"))
    traded = bars.filter(pl.col("close") > 0).drop_nulls(["symbol", "date"])
    yield from _actions(traded)
    yield SYMBOL_EVIDENCE, _spells(traded)
    yield DELISTING_RETURNS, _delistings(rows, traded)
    yield LISTED_COUNTS, _counts(traded)


def _counts(days: pl.DataFrame) -> pl.DataFrame:
    """Shares and industry, where the export has them. A receipt's count is no company's, and a zero is no value."""
    thousands = pl.coalesce("thousand_shares", (pl.col("thousand_dollars") / pl.col("close")).round())
    is_receipt = pl.col("security_type").str.contains(r"^3\d(\.0)?$").fill_null(False) | pl.col(
        "share_type"
    ).eq_missing("AD")
    counts = days.select(
        "symbol",
        "date",
        shares=pl.when(thousands > 0, ~is_receipt).then(thousands * 1000),
        sic=pl.when(pl.col("sic").is_between(100, 9989)).then("sic"),
        company=own_id("permco", pl.col("permco").cast(pl.Int64, strict=False)),
        month=pl.col("date").dt.truncate("1mo"),
    )
    is_given = pl.col("shares").is_not_null() | pl.col("sic").is_not_null()
    return counts.filter(
        ~continues(["symbol", "month", "shares", "sic", "company"]), is_given.any().over("symbol", "month")
    )


def _actions(days: pl.DataFrame) -> Parsed:
    """Splits, dividends and spin-offs. A split changes both cumulative factors, and a spin-off only the price's."""

    def before(column: str) -> pl.Expr:
        # A day with two distributions has two rows.
        is_next_day = (pl.col("permno") == pl.col("permno").shift()) & (pl.col("date") > pl.col("date").shift())
        return pl.when(is_next_day).then(pl.col(column).shift())

    def change(column: str) -> pl.Expr:
        return pl.when(pl.col(column) > 0, before(column) > 0).then(before(column) / pl.col(column)).round_sig_figs(6)

    price_change = pl.coalesce(change("price_factor"), "day_factor")
    days = days.with_columns(split=pl.coalesce(change("share_factor"), price_change), price_change=price_change)
    is_spin_off = ((pl.col("split") == 1) & (pl.col("price_change") != 1)).fill_null(False)
    paid = (pl.col("ret") - pl.col("price_ret")) * before("close") / pl.col("price_change").fill_null(1)
    dividend = pl.col("dividend") if days["dividend"].count() else paid.round(3)
    days = days.with_columns(dividend=pl.when(~is_spin_off).then(dividend))
    spin_offs = days.filter(is_spin_off)
    yield ACTIONS, spin_offs.select("symbol", ex_date="date", kind=pl.lit("spin_off"), value="price_change")
    if days["split"].count():
        yield from actions_beside_bars(days, "split", "split")
    if days["dividend"].count():
        yield from actions_beside_bars(days, "dividend", "dividend")


def _spells(days: pl.DataFrame) -> pl.DataFrame:
    """Each PERMNO's tickers and their days. The class is added where the trading symbol has it, or two share one."""
    described = pl.col("name", "cusip", "security_type", "exchange", "share_class", "trading_symbol")
    spell = pl.struct("permno", "ticker", "exchange").rle_id().alias("spell")
    spells = days.group_by(spell, "ticker", own_id="symbol", maintain_order=True).agg(
        described.last(), pl.min("date"), last_date=pl.max("date")
    )
    ticker, share_class = pl.col("ticker"), pl.col("share_class")
    is_shared = share_class.n_unique().over("ticker", "name") > 1
    has_classes = is_shared & (pl.col("own_id").n_unique().over("ticker", "name") > 1)
    needs_class = has_classes | (pl.col("trading_symbol") == ticker + share_class)
    symbol = pl.coalesce(pl.when(needs_class).then(ticker + "." + share_class), ticker)
    return spells.select(
        "own_id",
        "date",
        "last_date",
        "name",
        "cusip",
        evidence=pl.lit("own_id"),
        symbol=pl.coalesce(canonical(symbol), "own_id"),
        kind=pl.when(pl.col("security_type").is_in(_FUND_SHARE_CODES)).then(pl.lit("fund")),
        exchange=pl.col("exchange").replace(_EXCHANGES).replace_strict(_EXCHANGE_NAMES, default=None),
    )


def _delistings(rows: pl.DataFrame, traded: pl.DataFrame) -> pl.DataFrame:
    code = pl.col("delisting_code")
    is_bankrupt = (code == _BANKRUPTCY_CODE) | (pl.col("delisting_cause") == "BKPY")
    reason = pl.coalesce(
        pl.when(is_bankrupt).then(pl.lit("bankruptcy")),
        (code // 100).cast(pl.Int64, strict=False).replace_strict(_REASON_BY_HUNDREDS, default=None),
        pl.col("delisting_action").replace_strict(_REASON_BY_ACTION, default=None),
        pl.lit("unknown"),
    )
    is_performance = pl.coalesce(
        (code == 500) | code.is_between(520, 584), pl.col("delisting_action") == "GDR", is_bankrupt
    )
    has_ended = pl.col("is_after_last_trade") | (code >= 200) | (code.is_null() & pl.col("delisting_ret").is_not_null())
    last_trades = traded.group_by("symbol").agg(last_trade=pl.max("date"))
    return (
        rows.filter(has_ended)
        .unique("symbol", keep="last", maintain_order=True)
        .join(last_trades, on="symbol", how="left", maintain_order="left")
        .select(
            own_id="symbol",
            date=pl.coalesce("last_trade", "date"),
            reason=reason,
            is_performance=is_performance,
            ret=pl.when("is_after_last_trade").then("ret").otherwise("delisting_ret"),
        )
    )
