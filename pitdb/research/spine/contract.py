from dataclasses import replace

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.instants import INSTANT, start_of_day
from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, Column, feature, hindsight_time, label, optional
from pitdb.contract.table import Rule, Table
from pitdb.identity.symbols_of_the_day import SYMBOL
from pitdb.research.panel.factor_panel import FACTOR_PANEL
from pitdb.research.panel.inputs import not_after_cutoff
from pitdb.research.spine.surprises import QUARTERS
from pitdb.tables.earnings.contracts import EPS, PERIOD_END, REPORT_DATE, WHEN

RUN_UP_DAYS = 20
DAYS_BEFORE = 5
DRIFT_DAYS = (5, 21, 63)
REVISION_DAYS = 30
FROM_THE_PANEL = (
    *("ret_1_0", "ret_12_1", "rvol_21d", "market_equity", "be_me", "ni_me"),
    *("short_interest", "days_to_cover", "insider_npr"),
)
PANEL_TIMES = ("statements_at", "shares_at", "short_interest_at", "insiders_at")

_OF_THE_PANEL = {column.name: column for column in FACTOR_PANEL.columns}
_OF_EARNINGS = {column.name: column for column in EPS}


FEATURES = (
    *(_OF_THE_PANEL[name] for name in FROM_THE_PANEL),
    feature("run_up_ret", f"The return over the {RUN_UP_DAYS} trading days before the cutoff."),
    feature("previous_sue", "The previous report's `sue`."),
    feature("previous_reaction_ret", "The previous report's `reaction_ret`."),
    feature(
        "estimate_revision", f"The change in the quarter's EPS consensus over {REVISION_DAYS} days, over its size."
    ),
    feature("credit_spread", "In percentage points; see `credit_spread_series`."),
)
SOURCE_TIMES = (
    optional("panel_at", "The month-end close of the features that `factor_panel` also has.", INSTANT),
    *(_OF_THE_PANEL[name] for name in PANEL_TIMES),
    optional("run_up_at", "The last close in `run_up_ret`.", INSTANT),
    optional("previous_report_at", "When the previous report and its reaction were both public.", INSTANT),
    optional("estimate_revision_at", "When the newer consensus was captured.", INSTANT),
    optional("credit_spread_at", "When the spread was published.", INSTANT),
)
OUTCOMES = (
    replace(_OF_EARNINGS["eps_actual"], role="label"),
    *(_OF_EARNINGS[name] for name in ("eps_basis", "eps_estimate", "estimate_is_pit", "estimate_at")),
    label("eps_surprise", "`eps_actual` - `eps_estimate`.", "estimate_at"),
    label(
        "sue",
        f"The change in EPS over a year, less its mean over {QUARTERS} quarters, over the deviation of that "
        "difference in them. On net income for a report with no vendor.",
    ),
    label("excess_ret_before", f"Over {DAYS_BEFORE} trading days to `base_date`, less the market's."),
    label("gap_ret", "From that close to the first open after the news, where the timing is known.", "reaction_at"),
    label("reaction_ret", "The return from `base_date` to `reaction_date`.", "reaction_at"),
    label("reaction_excess_ret", "That return less the market's.", "reaction_at"),
    hindsight_time("reaction_at", "When those three were known."),
    *(
        column
        for days in DRIFT_DAYS
        for column in (
            label(f"ret_after_{days}d", f"Over the {days} trading days after `reaction_date`.", f"drift_{days}d_at"),
            label(f"drift_{days}d", "That return less the market's.", f"drift_{days}d_at"),
            hindsight_time(f"drift_{days}d_at", "When those two were known."),
        )
    ),
)

EARNINGS_SPINE = Table(
    "research.earnings_spine",
    "One row for each earnings report: features that were public before the day before it, then its outcomes.",
    columns=(
        *(SECURITY_ID, PERIOD_END, REPORT_DATE, *WHEN),
        Column("cutoff_at", INSTANT, "00:00 on the trading day before the report. No feature uses anything later."),
        *FEATURES,
        Column("credit_spread_series", pl.String, "FRED's id of that spread.", nullable=True),
        *SOURCE_TIMES,
        *OUTCOMES,
        *AVAILABILITY,
        SYMBOL,
    ),
    key=("security_id", "report_date"),
    dated_by="report_date",
    measures="report_date",
    rules=(
        not_after_cutoff(*SOURCE_TIMES),
        Rule(
            "cutoff_is_before_the_day_before",
            "The cutoff is no later than 00:00 on the trading day before the report.",
            pl.col("cutoff_at") <= start_of_day(calendar.trading_days_before(pl.col("report_date"))),
        ),
    ),
)
