"""The columns that factors are made of, and the work tables that hold them."""

import polars as pl

from pitdb.clock.instants import INSTANT, day_of
from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, Column, optional
from pitdb.contract.table import Rule, Table

BALANCES = (
    *("cash", "short_term_investments", "receivables", "inventory", "current_assets", "ppe_net", "goodwill", "assets"),
    *("current_liabilities", "short_term_debt", "long_term_debt", "deferred_taxes", "liabilities"),
    *("preferred_stock", "retained_earnings", "equity", "noncontrolling_interest", "temporary_equity"),
)
FLOWS = (
    *("revenue", "cost_of_revenue", "gross_profit", "rd_expense", "sga_expense", "operating_income"),
    *("interest_expense", "pretax_income", "income_tax", "net_income", "depreciation_amortization"),
    *("operating_cash_flow", "capex", "dividends_paid", "buybacks", "stock_issued"),
)
BALANCES_A_QUARTER_AGO = ("assets", "equity", "deferred_taxes", "preferred_stock")
BALANCES_A_YEAR_AGO = ("assets", "inventory", "current_assets", "current_liabilities", "long_term_debt")
FLOWS_A_YEAR_AGO = ("revenue", "cost_of_revenue", "gross_profit", "net_income")
QUARTERLY = ("revenue", "net_income")
QUARTERS = 13

MONTH_END = Column("month_end", pl.Date, "The calendar month's last day.")
CUTOFF_AT = Column("cutoff_at", INSTANT, "The close of its last trading day. No feature uses anything later.")

CONTEXT = (
    optional("cik", "The issuer at the time.", pl.Int64),
    optional("sic", "Its industry code at the time.", pl.Int32),
    optional("ff12", "That code's Fama-French industry, of 12.", pl.String),
    optional("ff49", "That code's Fama-French industry, of 49.", pl.String),
    Column("is_trading", pl.Boolean, "Whether the stock has a bar on the month's last trading day."),
    optional("close", "That day's close, as traded."),
    Column(
        "market_equity_status",
        pl.String,
        "`agrees_with_float`, `unchecked`, or `listed` for CRSP's count. With no value: `no_price`, `no_count`, "
        "`split_unknown`, `receipt`, `second_class`, `contradicts_float` or `contradicts_books`.",
    ),
    optional("statement_date", "The period end of the balance sheet in use.", pl.Date),
    optional("shares_date", "The day of the share count in use.", pl.Date),
    optional("short_interest_date", "The settlement date of the short interest in use.", pl.Date),
    optional("holdings_date", "The quarter end of the 13F holdings in use.", pl.Date),
    optional("managers", "How many managers' 13Fs for that quarter the database held.", pl.Int64),
)
STATEMENT_SOURCE = (
    optional(
        "statement_source", "Whose statements the row uses: `sec`, or a vendor of `statement_vendors`.", pl.String
    ),
    optional(
        "statements_are_restated",
        "If true, they may hold later corrections, and are not point-in-time. Null where the vendor does not say.",
        pl.Boolean,
    ),
)
SOURCE_TIMES = (
    optional("industry_at", "When the industry code became public.", INSTANT),
    optional("statements_at", "When the last of the statements in use did.", INSTANT),
    optional("shares_at", "When the share count did.", INSTANT),
    optional("short_interest_at", "When the short interest did.", INSTANT),
    optional("insiders_at", "When the last of the insiders' trades did.", INSTANT),
    optional("holdings_at", "When the last of the 13Fs did.", INSTANT),
)
DISCLOSED = (
    optional("market_equity", "`close` x `shares`, or the same from a split-adjusted close."),
    optional("shares", "All the issuer's classes, in shares of this one, on the month end's split basis."),
    optional("unsplit_shares", "The same count with the splits that filings reveal taken out."),
    optional("split", "New shares for each one of a month ago; null where a split could have gone unseen."),
    optional("currency", "The currency of every statement figure in the row. Prices are in USD.", pl.String),
    optional("balance_sheet_age", "Months since the month end nearest to `statement_date`.", pl.Int64),
    *(optional(item, "From the latest balance sheet.") for item in BALANCES),
    *(optional(item, "Over the latest twelve months.") for item in FLOWS),
    *(optional(f"{item}_1q", "A quarter earlier.") for item in BALANCES_A_QUARTER_AGO),
    *(optional(f"{item}_1y", "A year earlier.") for item in (*BALANCES_A_YEAR_AGO, *FLOWS_A_YEAR_AGO)),
    *(
        optional(f"{item}_quarters", f"The latest {QUARTERS} quarters, newest first.", pl.List(pl.Float64))
        for item in QUARTERLY
    ),
    optional("shares_short", "Shares sold short, on the month end's split basis."),
    optional("days_to_cover", "Shares short / mean daily volume, as reported together."),
    optional("insider_buys", "Open-market purchases by insiders in 6 months.", pl.Int64),
    optional("insider_sells", "Open-market sales by insiders in 6 months.", pl.Int64),
    optional("shares_held", "Shares in 13F lines whose value is not flagged, on the month end's split basis."),
    optional("net_new_holders", "Holders less the quarter before's, among managers who filed for both.", pl.Int64),
    optional("earlier_managers", "Managers who filed for the quarter before.", pl.Int64),
)
MARKET_STOCKS = optional("market_stocks", "How many stocks made up the market that month.", pl.Int64)
TRADED = (
    optional("ret", "The month's total return; null unless both of its ends have a close, on one basis."),
    optional("market_ret", "The market's return."),
    optional("return_days", "Days with a return.", pl.Int64),
    optional("ret_std", "The standard deviation of those returns."),
    optional("ret_skew", "Their sample skewness."),
    optional("ret_max", "The largest of them."),
    optional("residual_std", "The standard deviation of their residuals on market, size and value."),
    optional("has_break", "Whether a move was left without a return, as a split that no file records.", pl.Boolean),
    optional("has_gap", "Whether a bar follows missing days that no return spans.", pl.Boolean),
    optional("dividends", "Cash for each share, on the month end's split basis; null where no list covers it."),
    optional("volume", "Shares traded, on the month end's split basis."),
    optional("dollar_volume", "Dollars traded."),
    optional("volume_days", "Days with a known dollar volume.", pl.Int64),
    optional("zero_volume_days", "Those on which the volume was zero.", pl.Int64),
)
_RUNNING_SUMS = (
    optional("last_date", "The day of the month's last bar.", pl.Date),
    optional("since", "The day of the last bar before the month.", pl.Date),
    optional("log_growth", "The logarithm of one plus the total return between the two; null across a break."),
    optional("ret_to_last_bar", "The total return from the last month's end to the last bar."),
    optional("is_price_only", "Whether dividends are unknown on some day.", pl.Boolean),
    optional("price_growth", "The split-adjusted close over that of a month ago."),
    optional("high_to_close", "The month's highest split-adjusted close over its last."),
    optional("price_impact", "The sum of abs(return) / dollar volume."),
    optional("price_impact_days", "The days in that sum.", pl.Int64),
    optional("market_days", "Days with both the stock's return, r, and the market's, m.", pl.Int64),
    *(optional(f"sum_{name}", "A sum over those days.") for name in ("r", "m", "rr", "rm", "mm")),
)
ANNOUNCEMENT = (
    optional("announcement_return", "The return around the latest report, less the market's."),
    optional("announcement_date", "The last day of that return's window.", pl.Date),
    optional("announcement_at", "When both the report and that day's close were public.", INSTANT),
)


def book_equity(when: str = "") -> pl.Expr:
    """Book equity, or null unless it is positive, as in the literature."""
    deferred_taxes, preferred = (pl.col(f"{name}{when}").fill_null(0) for name in ("deferred_taxes", "preferred_stock"))
    value = pl.col(f"equity{when}") + deferred_taxes - preferred
    return pl.when(value > 0).then(value)


def not_after_cutoff(*times: Column) -> Rule:
    return Rule(
        "no_feature_later_than_its_cutoff",
        "Every source of a feature was public by `cutoff_at`.",
        pl.max_horizontal(column.name for column in times) <= pl.col("cutoff_at"),
    )


def _days_to_publish(source: str, measured: str) -> pl.Expr:
    return (day_of(pl.col(f"{source}_at")) - pl.col(measured)).dt.total_days()


def _as_a_rule(holds: pl.Expr) -> pl.Expr:
    """One filer in a thousand does file on the day, but only a fault of ours makes half of them."""
    return holds | (holds.mean() >= 0.5) | (pl.col("security_id").filter(holds.is_not_null()).n_unique() < 3)


PUBLIC_AT_CUTOFF = Rule(
    "public_at_the_month_end_close",
    "A row is public at its cutoff, which is in the month's last week.",
    (pl.col("available_at") == pl.col("cutoff_at"))
    & (pl.col("month_end") - day_of(pl.col("cutoff_at"))).dt.total_days().is_between(0, 6),
)

# An input that is dated too early survives erasing, so the replay proof cannot see it. These rules can.
_PLAUSIBLE_DELAYS = (
    Rule(
        "short_interest_waits_for_publication",
        "Short interest is not public within a week of its settlement date.",
        _days_to_publish("short_interest", "short_interest_date") > 7,
    ),
    Rule(
        "holdings_wait_for_their_filings",
        "13F holdings are, as a rule, not public at the quarter's end.",
        _as_a_rule(_days_to_publish("holdings", "holdings_date") > 0),
    ),
    Rule(
        "statements_wait_for_their_filings",
        "Statements are, as a rule, not public within three days of the period's end.",
        _as_a_rule(_days_to_publish("statements", "statement_date") > 3),
    ),
)

STOCK_MONTHS = Table(
    "work.stock_months",
    "The primary common stocks of each finished month, and what had been disclosed of them by its close.",
    columns=(SECURITY_ID, MONTH_END, CUTOFF_AT, *CONTEXT, *STATEMENT_SOURCE, *DISCLOSED, *SOURCE_TIMES, *AVAILABILITY),
    key=("security_id", "month_end"),
    dated_by="month_end",
    rules=(PUBLIC_AT_CUTOFF, not_after_cutoff(*SOURCE_TIMES), *_PLAUSIBLE_DELAYS),
    for_readers=True,
)

MONTHLY_RETURNS = Table(
    "work.monthly_returns",
    "Each security's days, reduced to one row for each finished month.",
    columns=(SECURITY_ID, MONTH_END, CUTOFF_AT, *TRADED, MARKET_STOCKS, *_RUNNING_SUMS, *AVAILABILITY),
    key=("security_id", "month_end"),
    dated_by="month_end",
    rules=(PUBLIC_AT_CUTOFF,),
    for_readers=True,
)

ANNOUNCEMENT_RETURNS = Table(
    "work.announcement_returns",
    "The return around each earnings report.",
    columns=(SECURITY_ID, *ANNOUNCEMENT[:2], *AVAILABILITY),
    key=("security_id", "announcement_date"),
    dated_by="announcement_date",
    measures="announcement_date",
)

MARKET_RETURNS = Table(
    "work.market_returns",
    "The market's return on each day that has enough stocks to make one.",
    columns=(Column("date", pl.Date, "The trading day."), optional("market", "The return."), *AVAILABILITY),
    key=("date",),
    dated_by="date",
    measures="date",
)
