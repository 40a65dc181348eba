"""The at-the-money straddle on the days around each earnings report."""

from datetime import date

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.availability import at_latest_input
from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, Column, feature, hindsight_time, label
from pitdb.contract.statuses import first_that_holds
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Rule, Table
from pitdb.contract.years import FIRST_YEAR
from pitdb.identity.contracts import SYMBOL_HISTORY
from pitdb.identity.symbols_of_the_day import SYMBOL, SYMBOLS, with_symbol
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS
from pitdb.tables.earnings.contracts import EARNINGS, REPORT_DATE, first_versions
from pitdb.tables.option_quotes import OPTION_QUOTES
from pitdb.tables.prices import PRICES

FARTHEST_STRIKE_SHARE = 0.05
"""As a share of the spot. Farther out, a straddle's price is mostly intrinsic value."""
FARTHEST_EXPIRY_DAYS = 60

_ROW = ("security_id", "report_date", "day")
_CONTRACT = ("security_id", "quote_date", "expiry", "strike")
_LEGS = ("call_bid", "call_ask", "put_bid", "put_ask")

OPTIONS_SNAPSHOTS = Table(
    "research.options_snapshots",
    "Three rows for each report: the straddle nearest the money, on the first expiry that spans the news.",
    columns=(
        SECURITY_ID,
        REPORT_DATE,
        Column("day", pl.Int64, "-1, 0 or 1: trading days from the report."),
        Column("quote_date", pl.Date, "The day of the quotes."),
        Column("is_before_news", pl.Boolean, "Whether that day's close surely came before the news."),
        Column("spot", pl.Float64, "The stock's close as traded.", nullable=True),
        Column("expiry", pl.Date, f"Within {FARTHEST_EXPIRY_DAYS} days.", nullable=True),
        Column("strike", pl.Float64, f"Within {FARTHEST_STRIKE_SHARE:.0%} of the spot.", nullable=True),
        *(Column(name, pl.Float64, f"The closing {name.replace('_', ' ')}.", nullable=True) for name in _LEGS),
        feature("implied_move", "(call mid + put mid) / spot."),
        Column("missing_reason", pl.String, "Why there is no implied move.", nullable=True),
        label(
            "straddle_ret",
            "For a row before the news: this straddle's return, mid to mid, to the first close after the news.",
            known_at="straddle_known_at",
        ),
        Column("straddle_missing_reason", pl.String, "Why there is none.", nullable=True, known_at="straddle_known_at"),
        hindsight_time("straddle_known_at", "That close."),
        *AVAILABILITY,
        SYMBOL,
    ),
    key=_ROW,
    dated_by="report_date",
    measures="quote_date",
    rules=(
        Rule(
            "a_move_or_a_reason",
            "Each row has a positive implied move or the reason why not.",
            (pl.col("implied_move") > 0).fill_null(False) == pl.col("missing_reason").is_null(),
        ),
    ),
)


def _is_near(year: int) -> pl.Expr:
    return pl.col("date").is_between(date(year - 1, 12, 1) if year > FIRST_YEAR else date.min, date(year + 1, 1, 31))


@builds(
    OPTIONS_SNAPSHOTS,
    uses=[
        EARNINGS,
        *(Use(table, back=1, ahead=1, where=_is_near) for table in (OPTION_QUOTES, PRICES)),
        Use(CORPORATE_ACTIONS, back=1, ahead=1, where=lambda _: pl.col("kind") != "dividend"),
        SYMBOLS,
    ],
    yearly=True,
    by="security_id",
)
def options_snapshots(inputs: Inputs) -> pl.LazyFrame:
    reports = first_versions(inputs[EARNINGS]).select(*_ROW[:2], "base_date", "reaction_date", "available_at")
    days = pl.concat(
        reports.with_columns(day=pl.lit(day, pl.Int64), quote_date=quote_date)
        for day, quote_date in calendar.days_around_report(pl.col("report_date")).items()
    ).collect()
    wanted = days.lazy().select("security_id", date="quote_date").unique()
    quotes = inputs[OPTION_QUOTES].join(wanted, on=["security_id", "date"], how="semi").collect().lazy()
    straddles, spots = _straddles(quotes).collect().lazy(), _spots(inputs[PRICES], quotes, wanted).collect().lazy()
    rows = _at_the_money(days.lazy().join(spots, on=_CONTRACT[:2], how="left"), straddles)
    rows = rows.with_columns(at_latest_input("available_at", calendar.close_of(pl.col("quote_date"))))
    rows = _held_through_the_news(rows, straddles, spots, inputs[CORPORATE_ACTIONS])
    return with_symbol(rows, inputs[SYMBOL_HISTORY], "report_date")


def _straddles(quotes: pl.LazyFrame) -> pl.LazyFrame:
    """Each strike that has a call and a put, with `premium` where both have a market."""
    calls, puts = (
        quotes.filter(option_type=side).select(
            "security_id", "expiry", "strike", pl.col("bid", "ask").name.prefix(f"{side}_"), quote_date="date"
        )
        for side in ("call", "put")
    )
    call_bid, call_ask, put_bid, put_ask = map(pl.col, _LEGS)
    # After a large move nobody bids for the losing leg, which is then worth about nothing.
    sound = (call_bid <= call_ask) & (put_bid <= put_ask) & (call_bid + put_bid > 0)
    premium = pl.when(sound).then((call_bid + call_ask + put_bid + put_ask) / 2)
    return calls.join(puts, on=_CONTRACT, how="full", coalesce=True).with_columns(premium=premium)


def _spots(prices: pl.LazyFrame, quotes: pl.LazyFrame, wanted: pl.LazyFrame) -> pl.LazyFrame:
    day = ["security_id", "date"]
    from_chain = quotes.group_by(day).agg(pl.max("underlying_close"), has_chain=pl.lit(True))
    closes = wanted.join(prices.select(*day, "close"), on=day, how="left").join(from_chain, on=day, how="left")
    return closes.select("security_id", "has_chain", quote_date="date", spot=pl.coalesce("close", "underlying_close"))


def _at_the_money(days: pl.LazyFrame, straddles: pl.LazyFrame) -> pl.LazyFrame:
    days_left = (pl.col("expiry") - pl.max_horizontal("reaction_date", "quote_date")).dt.total_days()
    distance = (pl.col("strike") / pl.col("spot") - 1).abs()
    nearest = (
        days.join(straddles, on=_CONTRACT[:2])
        .filter(days_left.is_between(0, FARTHEST_EXPIRY_DAYS))
        .sort("expiry", distance, "strike")
        .unique(_ROW, keep="first", maintain_order=True)
        .select(
            *_ROW,
            "expiry",
            pl.when(distance <= FARTHEST_STRIKE_SHARE).then(pl.col("strike", *_LEGS, "premium")).name.keep(),
        )
    )
    one_sided = (pl.min_horizontal("call_bid", "put_bid") == 0) & (pl.col("quote_date") < pl.col("reaction_date"))
    reasons = {
        "no chain": pl.col("has_chain").is_null(),
        "no expiry spans the news": pl.col("expiry").is_null(),
        "no spot price": pl.col("spot").is_null(),
        "no strike near the spot": pl.col("strike").is_null(),
        "no two-sided quote": pl.col("premium").is_null() | one_sided,
    }
    return (
        days.join(nearest, on=_ROW, how="left")
        .with_columns(
            missing_reason=first_that_holds(reasons), is_before_news=pl.col("quote_date") <= pl.col("base_date")
        )
        .with_columns(implied_move=pl.when(pl.col("missing_reason").is_null()).then(pl.col("premium") / pl.col("spot")))
    )


def _held_through_the_news(
    rows: pl.LazyFrame, straddles: pl.LazyFrame, spots: pl.LazyFrame, actions: pl.LazyFrame
) -> pl.LazyFrame:
    exit_day = {"quote_date": "reaction_date"}
    exits = straddles.select(*_CONTRACT, exit_premium="premium").rename(exit_day)
    exit_spots = spots.select(*_CONTRACT[:2], exit_spot="spot").rename(exit_day)
    adjusted = (
        rows.join(actions.select("security_id", "ex_date"), on="security_id")
        .filter(pl.col("ex_date").is_between("quote_date", "reaction_date", closed="right"))
        .select(*_ROW, adjusted=True)
        .unique()
    )
    expires = calendar.trading_day_on_or_before(pl.col("expiry")) == pl.col("reaction_date")
    worth = pl.coalesce("exit_premium", pl.when(expires).then((pl.col("exit_spot") - pl.col("strike")).abs()))
    reason = first_that_holds(
        {
            "not before the news": ~pl.col("is_before_news"),
            "no entry quote": pl.col("implied_move").is_null(),
            "the contracts were adjusted": pl.col("adjusted"),
            "no exit quote": worth.is_null(),
        }
    )
    return (
        rows.join(exits, on=["security_id", "reaction_date", "expiry", "strike"], how="left")
        .join(exit_spots, on=["security_id", "reaction_date"], how="left")
        .join(adjusted, on=_ROW, how="left")
        .with_columns(
            straddle_ret=pl.when(reason.is_null()).then(worth / pl.col("premium") - 1),
            straddle_missing_reason=reason,
            straddle_known_at=pl.max_horizontal("available_at", calendar.close_of(pl.col("reaction_date"))),
        )
    )
