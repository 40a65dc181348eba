"""Which option chains are worth fetching."""

import polars as pl

from pitdb.clock.calendar import days_around_report
from pitdb.sources.crawling import Scope


def missing_chain_days(scope: Scope) -> pl.DataFrame:
    """The `symbol` and `date` of each day around a past or expected report that has no chain yet, newest first.

    A chain goes by the symbol of its own day.
    """
    spans = scope.table("symbol_history").select("security_id", "symbol", "start_date", "end_date")
    wanted = spans.filter(pl.col("symbol").is_in(scope.symbols)).sort("start_date").unique("symbol", keep="last")
    reports = pl.concat(
        scope.table(name).select("security_id", "report_date") for name in ("earnings", "earnings_calendar")
    )
    return (
        reports.join(wanted, on="security_id", how="semi")
        .select("security_id", date=pl.concat_list(*days_around_report(pl.col("report_date")).values()))
        .explode("date")
        .unique()
        .filter(pl.col("date").is_between(scope.since, scope.today))
        .join(scope.table("option_quotes"), on=["security_id", "date"], how="anti")
        .join(spans, on="security_id")
        .filter(pl.col("date").is_between("start_date", pl.col("end_date").fill_null(scope.today)))
        .select("symbol", "date")
        .sort("date", "symbol", descending=[True, False])
        .collect()
    )
