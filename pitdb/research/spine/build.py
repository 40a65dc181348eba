import polars as pl

from pitdb.clock import calendar
from pitdb.clock.instants import start_of_day
from pitdb.contract.step import Inputs, Use, builds
from pitdb.identity.contracts import SYMBOL_HISTORY
from pitdb.identity.symbols_of_the_day import SYMBOLS, with_symbol
from pitdb.research.panel.factor_panel import FACTOR_PANEL
from pitdb.research.panel.inputs import MARKET_RETURNS
from pitdb.research.spine import features
from pitdb.research.spine.contract import EARNINGS_SPINE
from pitdb.research.spine.outcomes import is_in_reach, with_price_moves
from pitdb.research.spine.surprises import SURPRISES
from pitdb.tables.analyst_estimates import ANALYST_ESTIMATES
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS
from pitdb.tables.daily_returns import DAILY_RETURNS
from pitdb.tables.earnings.contracts import EARNINGS, first_versions
from pitdb.tables.economic_series import ECONOMIC_SERIES
from pitdb.tables.prices import PRICES


@builds(
    EARNINGS_SPINE,
    uses=[
        *(Use(table, back=1) for table in (EARNINGS, SURPRISES, FACTOR_PANEL, CORPORATE_ACTIONS)),
        *(Use(table, back=1, ahead=1, where=is_in_reach) for table in (DAILY_RETURNS, MARKET_RETURNS)),
        Use(PRICES, ahead=1, where=is_in_reach, columns=(*PRICES.key, "open", "close")),
        *(Use(table, known_by_then=True) for table in (ANALYST_ESTIMATES, ECONOMIC_SERIES)),
        SYMBOLS,
    ],
    yearly=True,
)
def earnings_spine(inputs: Inputs) -> pl.LazyFrame:
    reports = (
        first_versions(inputs[EARNINGS])
        .join(inputs[SURPRISES].select(*SURPRISES.key, "sue"), on=SURPRISES.key, how="left")
        .with_columns(
            cutoff_at=start_of_day(calendar.trading_days_before(pl.col("report_date"))),
            eps_surprise=pl.col("eps_actual") - pl.col("eps_estimate"),
        )
    )
    reports = with_price_moves(reports.collect().lazy(), inputs).collect().lazy()
    return (
        reports.pipe(features.with_previous_report)
        .pipe(features.with_panel_features, inputs[FACTOR_PANEL])
        .pipe(features.with_credit_spread, inputs[ECONOMIC_SERIES])
        .collect()
        .lazy()
        .pipe(features.with_estimate_revision, inputs[ANALYST_ESTIMATES], inputs[CORPORATE_ACTIONS])
        .pipe(with_symbol, inputs[SYMBOL_HISTORY], "report_date")
    )
