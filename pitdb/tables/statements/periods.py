"""What a period is, judged by its dates alone, and which periods a filing really reports on."""

import polars as pl

QUARTER_DAYS = (77, 119)  # From 11 to 17 weeks.
YEAR_DAYS = (357, 378)  # From 51 to 54 weeks.
_DAYS_A_QUARTER = 365.25 / 4

START, END = pl.col("period_start"), pl.col("period_end")
DAYS = (END - START).dt.total_days() + 1
IS_QUARTER = DAYS.is_between(*QUARTER_DAYS)
IS_YEAR = DAYS.is_between(*YEAR_DAYS)
IS_SHORT_OF_A_YEAR = DAYS.lt(YEAR_DAYS[0])
IS_ANNUAL_REPORT = pl.col("form").str.contains(r"^(10-K|20-F|40-F)")
IS_QUARTERLY_REPORT = pl.col("form").str.starts_with("10-Q")
IS_PERIODIC_REPORT = (IS_ANNUAL_REPORT | IS_QUARTERLY_REPORT).fill_null(False)


def nearest_month_end(day: pl.Expr) -> pl.Expr:
    """The month end nearest a day. Filers give one period slightly different dates, and the data sets round them."""
    return (day - pl.duration(days=15)).dt.month_end()


def statement_periods(contexts: pl.DataFrame) -> pl.DataFrame:
    """The periods that a filing's statements cover, with fiscal labels that depend on that filing alone.

    `contexts` has a row for each period of each filing: its dates, its `form`, how many `items` it has, and
    whether it `has_assets`. A date with no total assets is one that only a note or a roll-forward mentions.
    """
    items, is_balance = pl.col("items"), START.is_null()
    shaped = is_balance | DAYS.is_between(28, YEAR_DAYS[1])
    on_a_statement = ~is_balance | pl.col("has_assets") | ~pl.col("has_assets").any().over("filing")
    fullest = items.max().over("filing", is_balance)
    return (
        contexts.lazy()
        .filter(shaped, on_a_statement)
        .with_columns(
            opens=nearest_month_end(START - pl.duration(days=1)),
            closes=nearest_month_end(END),
            is_in_passing=items * 3 < fullest,
        )
        .sort("filing", "items", "period_end", "period_start", descending=[False, True, False, False])
        .unique(["filing", "opens", "closes"], keep="first", maintain_order=True)
        .with_columns(report_end=END.filter(~pl.col("is_in_passing")).max().over("filing"))
        .filter(pl.col("closes") <= nearest_month_end(pl.col("report_end")))
        .with_columns(is_current=pl.col("closes") == nearest_month_end(pl.col("report_end")))
        .pipe(_with_fiscal_labels)
        .collect()
    )


def _with_fiscal_labels(periods: pl.LazyFrame) -> pl.LazyFrame:
    """Adds the fiscal labels. A year is named for the calendar year of its end; early January counts as December."""
    is_to_date = pl.col("is_current") & ~(IS_QUARTERLY_REPORT & IS_YEAR)
    to_date = START.filter(is_to_date).min().over("filing") - pl.duration(days=1)
    year_end = pl.when(IS_ANNUAL_REPORT).then("report_end").otherwise(to_date)
    # After a change of year end, an annual report still shows whole years on the old calendar.
    own_year_end = pl.when(IS_YEAR & ~IS_QUARTERLY_REPORT).then(END).otherwise(year_end)
    quarters = ((END - pl.col("year_end")).dt.total_days() / _DAYS_A_QUARTER).round().cast(pl.Int32)
    return periods.with_columns(year_end=own_year_end).with_columns(
        fiscal_year=nearest_month_end(pl.col("year_end")).dt.year() + (quarters + 3) // 4,
        fiscal_quarter=((quarters - 1) % 4 + 1).cast(pl.Int8),
    )
