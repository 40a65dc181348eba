"""Returns between two closes. One that spans a missing day, a gap or a break is null."""

import polars as pl

from pitdb.clock import calendar


def running_totals(daily: pl.LazyFrame, returns: str, by: str | None = None) -> pl.LazyFrame:
    """The log growth and the number of returns so far, by `session`. The rows must be in order."""
    totals = (pl.col(returns).log1p().fill_null(0).cum_sum().alias("growth"), pl.col(returns).cum_count().alias("days"))
    return daily.select(
        *filter(None, [by]),
        *(total.over(by) if by else total for total in totals),
        session=calendar.session_number(pl.col("date")),
    )


def with_returns(rows: pl.LazyFrame, totals: pl.LazyFrame, **windows: tuple[str, str]) -> pl.LazyFrame:
    """Each window names the two columns that hold its sessions."""
    key = [name for name in totals.collect_schema() if name not in ("growth", "days", "session")]
    ends = list(dict.fromkeys(end for window in windows.values() for end in window))
    rows = rows.collect().lazy()
    asked = pl.concat(rows.select(*key, session=end) for end in ends)
    totals = totals.join(asked, on=[*key, "session"], how="semi").collect().lazy()  # Few days are a window's end.
    for end in ends:
        at_end = totals.rename({"session": end, "growth": f"{end}_growth", "days": f"{end}_days"})
        rows = rows.join(at_end, on=[*key, end], how="left")
    return rows.with_columns(**{name: _between(*window) for name, window in windows.items()}).drop(
        f"{end}_{total}" for end in ends for total in ("growth", "days")
    )


def _between(first: str, last: str) -> pl.Expr:
    def change(suffix: str) -> pl.Expr:
        return pl.col(f"{last}{suffix}") - pl.col(f"{first}{suffix}")

    return pl.when(change("_days") == change("")).then(change("_growth").exp() - 1)
