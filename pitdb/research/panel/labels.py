"""Next month's return. A delisting return enters it once: in the last row whose close could be traded."""

import polars as pl
from polars import col

from pitdb.contract.columns import Column, hindsight_time, label
from pitdb.contract.statuses import first_that_holds
from pitdb.contract.table import Rule
from pitdb.research.panel.months import STOCK_MONTH, cutoff_of, last_session, latest, months_after

PERFORMANCE_DELISTING_RETURN = -0.30  # Shumway 1997.

# A stop is given a name only after this wait, so that news that comes later never changes a label that was known.
_MONTHS_TO_WAIT_FOR_NEWS = 2
_DELISTING_OFF_BY = pl.duration(days=10)

AFTER_LAST_TRADE = pl.coalesce("delisting_ret", pl.when("is_performance").then(PERFORMANCE_DELISTING_RETURN), 0.0)
# A stock in distress may be halted for weeks. Any other traded on, and it is the prices that end early.
EXPLAINS_THE_STOP = (col.date >= col.stops_on - _DELISTING_OFF_BY) & (
    (col.date <= col.stops_on + _DELISTING_OFF_BY) | col.is_performance
)

STATUSES = {
    "observed": "From prices, and from the delisting return where a source gives one.",
    "imputed": "A delisting for poor performance with no known return: -30% after the last trade.",
    "to_last_trade": "A merger, or a delisting of unknown cause, with no known return: nothing after the last trade.",
    "delisted": "No return. The stock was gone before this month ended; the row before has its delisting return.",
    "feed_stopped": "No return. The prices stop, and no delisting of that time is known.",
    "broken": "No return. Its two ends are not known to be on one basis.",
}

LABELS = (
    label("fwd_ret_1m", "Next month's total return.", known_at="fwd_ret_known_at"),
    Column(
        "fwd_ret_status",
        pl.String,
        f"One of {', '.join(f'`{status}`' for status in STATUSES)}; null until next month is over.",
        nullable=True,
        known_at="fwd_ret_known_at",
    ),
    Column(
        "fwd_ret_is_price_only",
        pl.Boolean,
        "Whether that return lacks dividends, because no file covers them.",
        nullable=True,
        known_at="fwd_ret_known_at",
    ),
    hindsight_time("fwd_ret_known_at", "When the return and its status became known."),
)

LABEL_IS_HINDSIGHT = Rule(
    "label_is_not_known_before_its_month_ends",
    "A label is known no sooner than the close of the next month.",
    col.fwd_ret_status.is_null() | (col.fwd_ret_known_at - col.cutoff_at >= pl.duration(days=24)).fill_null(False),
)


def last_day_labelling(year: int) -> pl.Expr:
    """The last day that matters to a year's labels: the end of the wait for news of a stop in the next January."""
    return months_after(pl.date(year, 12, 31), 1 + _MONTHS_TO_WAIT_FOR_NEWS)


def labels(months: pl.LazyFrame, delistings: pl.LazyFrame) -> pl.LazyFrame:
    """Each stock-month's labels, from the monthly returns of a year and the next."""
    rows = _with_next_month(months)
    rows = rows.join(_delistings_of(rows.filter(~col.goes_on), delistings), on=STOCK_MONTH, how="left")
    is_delisted = col.delisted_at.is_not_null()
    until_last_trade = pl.when("has_next").then("next_ret").otherwise(0.0)
    ret = (
        pl.when(col.is_trading & col.goes_on)
        .then("next_ret")
        .when(col.is_trading & is_delisted)
        .then((1 + until_last_trade) * (1 + AFTER_LAST_TRADE) - 1)
    )
    known_at = pl.when(col.goes_on).then(cutoff_of(col.next_month)).otherwise(col.delisted_at.fill_null(col.deadline))
    return rows.with_columns(fwd_ret_1m=ret).select(
        *STOCK_MONTH,
        "fwd_ret_1m",
        fwd_ret_status=_status(is_delisted),
        fwd_ret_is_price_only=pl.when(col.fwd_ret_1m.is_not_null()).then(col.has_next & col.next_is_price_only),
        fwd_ret_known_at=known_at,
    )


def last_wait_for_news(stops_on: pl.Expr) -> pl.Expr:
    return cutoff_of(months_after(stops_on, _MONTHS_TO_WAIT_FOR_NEWS))


def _with_next_month(months: pl.LazyFrame) -> pl.LazyFrame:
    """The months whose next one is over. `stops_on` is the last bar up to then; `resumes_in`, the first month after."""

    def ahead(name: str, rows: int = 1) -> pl.Expr:
        return pl.when(col.security_id.shift(-rows) == col.security_id).then(col(name).shift(-rows))

    return (
        months.sort(STOCK_MONTH)
        .with_columns(next_month=months_after(col.month_end, 1))
        .with_columns(has_next=ahead("month_end").eq_missing(col.next_month))
        .select(
            *STOCK_MONTH,
            "next_month",
            "has_next",
            is_trading=col.last_date == last_session(col.month_end),
            next_ret=ahead("ret_to_last_bar"),
            next_is_price_only=ahead("is_price_only"),
            stops_on=pl.when("has_next").then(ahead("last_date")).otherwise("last_date"),
            resumes_in=pl.when("has_next").then(ahead("month_end", 2)).otherwise(ahead("month_end")),
        )
        .join(months.select(next_month="month_end").unique(), on="next_month", how="semi")
        .with_columns(
            goes_on=(col.stops_on == last_session(col.next_month)) | (col.has_next & ~col.is_trading),
            deadline=last_wait_for_news(col.stops_on),
        )
        .collect()
        .lazy()
    )


def _delistings_of(stops: pl.LazyFrame, delistings: pl.LazyFrame) -> pl.LazyFrame:
    """The delisting behind each stop. A stock that trades on after one has observed returns, and needs no other."""
    month = col.date.dt.month_end()
    matched = (
        stops.join(delistings.rename({"ret": "delisting_ret"}), on="security_id")
        .with_columns(delisted_at=pl.max_horizontal("available_at", cutoff_of(month), cutoff_of(col.next_month)))
        .filter(
            EXPLAINS_THE_STOP,
            (month < col.resumes_in).fill_null(True),
            col.delisted_at <= col.deadline,
        )
    )
    return latest(matched, STOCK_MONTH, "date").select(*STOCK_MONTH, "delisted_at", "delisting_ret", "is_performance")


def _status(is_delisted: pl.Expr) -> pl.Expr:
    statuses = {
        "feed_stopped": ~col.goes_on & ~is_delisted,
        "delisted": ~col.goes_on & ~col.is_trading,
        "broken": col.fwd_ret_1m.is_null(),
        "observed": col.goes_on | col.delisting_ret.is_not_null(),
        "imputed": col.is_performance,
    }
    return first_that_holds(statuses, otherwise="to_last_trade")
