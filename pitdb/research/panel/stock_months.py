"""Which stocks there were in each month, and what had been disclosed of them by its close."""

from dataclasses import replace

import polars as pl

from pitdb.clock.availability import available
from pitdb.clock.instants import day_of
from pitdb.contract.ordering import join_latest
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.identity.contracts import ISSUER_HISTORY, KIND_HISTORY, SECURITY
from pitdb.identity.predecessors import with_inherited
from pitdb.research.panel import ownership, statements
from pitdb.research.panel.floats import FLOATED_SHARES
from pitdb.research.panel.inputs import STOCK_MONTHS
from pitdb.research.panel.listed import with_listed_figures
from pitdb.research.panel.months import STOCK_MONTH, finished, last_session, latest, month_number, months_after
from pitdb.research.panel.share_basis import BASIS, ShareBasis
from pitdb.research.panel.shares import with_market_equity
from pitdb.research.panel.unsplit_closes import UNSPLIT_CLOSES
from pitdb.research.panel.vendor_figures import VENDOR_FIGURES, with_best_statements
from pitdb.tables.balance_checks import BALANCE_CHECKS
from pitdb.tables.class_shares import CLASS_SHARES
from pitdb.tables.fundamentals import FUNDAMENTALS
from pitdb.tables.industry_history import INDUSTRY_HISTORY
from pitdb.tables.insider_trades import INSIDER_TRADES
from pitdb.tables.institutional_holdings import INSTITUTIONAL_HOLDINGS
from pitdb.tables.listed_shares import LISTED_SHARES
from pitdb.tables.prices import PRICES
from pitdb.tables.share_changes import SHARE_CHANGES
from pitdb.tables.short_interest import SHORT_INTEREST


@builds(
    STOCK_MONTHS,
    uses=[
        replace(use, known_by_then=True)
        for use in (
            Use(PRICES, columns=(*PRICES.key, "close")),
            Use(KIND_HISTORY, columns=("security_id", "is_primary", "available_at")),
            Use(SECURITY, where=lambda _: pl.col("is_adr"), columns=("security_id",)),
            Use(ISSUER_HISTORY, columns=("security_id", "cik", "start_date", "available_at")),
            Use(INDUSTRY_HISTORY, columns=("cik", "sic", "ff12", "ff49", "available_at")),
            Use(UNSPLIT_CLOSES, columns=(*PRICES.key, "unsplit_close")),
            Use(FLOATED_SHARES, back=2),
            Use(SHARE_CHANGES, where=lambda year: (pl.col("split") != 1) & (pl.col("end_date").dt.year() <= year)),
            Use(CLASS_SHARES, back=2),
            *BASIS,
            Use(FUNDAMENTALS, back=statements.YEARS_BACK, where=statements.is_wanted),
            Use(VENDOR_FIGURES, back=statements.YEARS_BACK, where=statements.is_wanted),
            Use(LISTED_SHARES),
            Use(BALANCE_CHECKS, back=2, columns=("accession", "form")),
            Use(SHORT_INTEREST, back=1),
            Use(INSIDER_TRADES, back=1),
            Use(INSTITUTIONAL_HOLDINGS, back=1),
        )
    ],
    yearly=True,
    # The last finished month's close: the days since change no row.
    horizon=lambda: pl.col("available_at").filter(pl.col("date") == last_session(pl.col("date").dt.month_end())).max(),
)
def stock_months(inputs: Inputs) -> pl.LazyFrame:
    inputs, basis = with_predecessors(inputs), ShareBasis.of(inputs)
    universe = primary_stocks(_last_bars(inputs), inputs).collect()
    stocks, month_end = universe.lazy(), pl.col("month_end")
    rows = valued(universe, inputs, basis)
    for disclosed in (
        ownership.short_interest(stocks, inputs[SHORT_INTEREST], basis),
        ownership.holdings(stocks, inputs[INSTITUTIONAL_HOLDINGS], basis),
    ):
        rows = rows.join(disclosed, on=STOCK_MONTH, how="left")
    rows = rows.join(ownership.insider_trades(stocks, inputs[INSIDER_TRADES]), on=["cik", "month_end"], how="left")
    splits = basis.between(
        stocks.select(STOCK_MONTH), last_session(months_after(month_end, -1)), last_session(month_end)
    )
    rows = rows.join(splits.select(*STOCK_MONTH, split="new_shares"), on=STOCK_MONTH, how="left")
    return rows.with_columns(available(pl.col("cutoff_at"), "close"))


def valued(stocks: pl.DataFrame, inputs: Inputs, basis: ShareBasis) -> pl.LazyFrame:
    """The stocks with their statements, shares and market equity at `cutoff_at`. `month_end` may be any day."""
    figures = inputs[VENDOR_FIGURES]
    rows = with_market_equity(with_best_statements(stocks, inputs[FUNDAMENTALS], figures), inputs, basis)
    reporting = figures.group_by("security_id").agg(reporting_since=pl.min("available_at"))
    return with_listed_figures(rows, inputs[LISTED_SHARES], inputs[PRICES], reporting)


def with_predecessors(inputs: Inputs) -> Inputs:
    """The inputs with each new holding company's past under its own CIK."""
    links = inputs[ISSUER_HISTORY].collect().lazy()
    days: dict[Table, str] = {CLASS_SHARES: "date", FLOATED_SHARES: "float_date", INSIDER_TRADES: "transaction_date"}
    inherited = {table: with_inherited(inputs[table], links, day) for table, day in days.items()}
    inherited[FUNDAMENTALS] = with_inherited(
        inputs[FUNDAMENTALS], links, "period_end", ("item", "period", "period_end")
    )
    industries = inputs[INDUSTRY_HISTORY].with_columns(day=day_of(pl.col("available_at")))
    inherited[INDUSTRY_HISTORY] = with_inherited(industries, links, "day").drop("day").sort("available_at", "sic")
    return replace(inputs, frames={**inputs.frames, **inherited})  # type: ignore[dict-item]


def _last_bars(inputs: Inputs) -> pl.LazyFrame:
    """Each stock in the months in which it has a bar, whatever became of it, so without survivorship bias."""
    last_bars = (
        inputs[PRICES]
        .group_by("security_id", month=month_number(pl.col("date")))
        .agg(last_date=pl.max("date"), close=pl.col("close").max_by("date"))
    )
    return finished(last_bars)


def primary_stocks(bars: pl.LazyFrame, inputs: Inputs) -> pl.LazyFrame:
    """Of the bars of `last_date`, those of the primary stocks of the time, with their issuer and industry."""
    standings = inputs[KIND_HISTORY].rename({"available_at": "stood_at"})
    return (
        join_latest(bars, standings, "cutoff_at", "stood_at", by="security_id")
        .filter("is_primary")
        .join(inputs[UNSPLIT_CLOSES], left_on=["security_id", "last_date"], right_on=PRICES.key, how="left")
        .select(*STOCK_MONTH, "cutoff_at", "is_trading", pl.when("is_trading").then(pl.col("close", "unsplit_close")))
        .pipe(_with_issuer, inputs)
    )


def _with_issuer(stocks: pl.LazyFrame, inputs: Inputs) -> pl.LazyFrame:
    links = stocks.join(inputs[ISSUER_HISTORY], on="security_id").filter(pl.col("available_at") <= pl.col("cutoff_at"))
    issuers = latest(links, STOCK_MONTH, "start_date").select(*STOCK_MONTH, "cik")
    industries = inputs[INDUSTRY_HISTORY].rename({"available_at": "industry_at"})
    linked = stocks.join(issuers, on=STOCK_MONTH, how="left")
    return join_latest(linked, industries, "cutoff_at", "industry_at", by="cik")
