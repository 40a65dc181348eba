"""Quarters and trailing years from the periods that filings report, out of operands that stood together."""

import polars as pl

from pitdb.tables.statements.periods import IS_QUARTER, IS_SHORT_OF_A_YEAR, IS_YEAR

_MOST_PIECES = 4
_PIECE = (
    "for_year",
    *("series", "vintage", "opens", "closes", "period_start", "period_end", "value", "available_at", "until"),
    *("oldest_at", "changed_at", "all_changed", "own_changed", "stand_in", "report", "labelled_by", "oldest_report"),
)


def derive(flows: pl.DataFrame) -> pl.DataFrame:
    """Each quarter and trailing year, again whenever one of its operands is reported.

    `report` is the operand that came last, and `labelled_by` the one that ends when the result does, which is
    also the one that `own_changed` is about.
    """
    reported = flows.with_columns(
        oldest_at="available_at",
        all_changed=pl.col("changed_at").is_not_null(),
        own_changed=pl.col("changed_at").is_not_null(),
        stand_in=pl.when("is_fallback").then(pl.col("concept").hash()).otherwise(0),
        labelled_by="report",
        oldest_report="report",
    ).select(_PIECE)
    in_year = (pl.col("period_end").dt.year() == pl.col("for_year")).fill_null(True)
    remainders = _without_first_part(reported)
    quarters = remainders.filter(IS_QUARTER, in_year)
    years = _trailing_years(reported.filter(in_year), pl.concat([reported, remainders]).filter(~IS_YEAR))
    return pl.concat([quarters.with_columns(period=pl.lit("Q")), years.with_columns(period=pl.lit("TTM"))])


def _without_first_part(reported: pl.DataFrame) -> pl.DataFrame:
    """What is left of a period after a shorter one with the same start: the year less nine months."""
    pairs = _pairs(reported.filter(~IS_QUARTER), reported.filter(~IS_YEAR), "opens", "opens").filter(
        pl.col("closes") > pl.col("closes_other")
    )
    return _combined(
        pairs,
        value=pl.col("value") - pl.col("value_other"),
        opens=pl.col("closes_other"),
        period_start=pl.col("period_end_other") + pl.duration(days=1),
    )


def _trailing_years(latest: pl.DataFrame, pieces: pl.DataFrame) -> pl.DataFrame:
    """Puts earlier pieces in front until they make a year. One is enough, unless the year end changed."""
    years, whole, growing = [], latest.filter(IS_YEAR), latest.filter(IS_SHORT_OF_A_YEAR)
    for _ in range(_MOST_PIECES - 1):
        years.append(_before_any(_lengthened(growing, pieces, IS_YEAR), whole))
        whole = pl.concat([whole, years[-1]])
        growing = _lengthened(_before_any(growing, whole), pieces, IS_SHORT_OF_A_YEAR)
    return pl.concat(years)


def _lengthened(rows: pl.DataFrame, pieces: pl.DataFrame, length: pl.Expr) -> pl.DataFrame:
    pairs = _pairs(rows, _of_their_series(pieces, rows), "opens", "closes")
    pairs = pairs.with_columns(period_start="period_start_other").filter(length)
    return _combined(pairs, value=pl.col("value") + pl.col("value_other"), opens=pl.col("opens_other"))


def _before_any(rows: pl.DataFrame, whole: pl.DataFrame) -> pl.DataFrame:
    """The rows from before a simpler way gave their year."""
    first = _of_their_series(whole, rows).group_by("series", "closes").agg(known_at=pl.min("available_at"))
    joined = rows.join(first, on=["series", "closes"], how="left")
    return joined.filter((pl.col("available_at") < pl.col("known_at")).fill_null(True)).drop("known_at")


def _of_their_series(many: pl.DataFrame, few: pl.DataFrame) -> pl.DataFrame:
    """Few series need a second round, and a join pays for every row of its larger side."""
    return many.filter(pl.col("series").is_in(few["series"].implode()))


def _pairs(rows: pl.DataFrame, others: pl.DataFrame, own: str, other: str) -> pl.LazyFrame:
    """Operands of one vintage and one meaning, each of which was its figure's latest report at some common time."""
    shared = ("series", "vintage", "stand_in")
    return (
        rows.lazy()
        .join(
            others.lazy(),
            left_on=[*shared, own],
            right_on=[*shared, other],
            suffix="_other",
            nulls_equal=True,
            coalesce=False,
        )
        .filter((pl.max_horizontal(_both("available_at")) < pl.min_horizontal(_both("until"))).fill_null(True))
    )


def _combined(pairs: pl.LazyFrame, **span: pl.Expr) -> pl.DataFrame:
    came_last = pl.col("available_at") >= pl.col("available_at_other")
    is_older = pl.col("oldest_at") < pl.col("oldest_at_other")
    return (
        pairs.with_columns(
            **span,
            available_at=pl.max_horizontal(_both("available_at")),
            until=pl.min_horizontal(_both("until")),
            oldest_at=pl.min_horizontal(_both("oldest_at")),
            changed_at=pl.max_horizontal(_both("changed_at")),
            all_changed=pl.all_horizontal(_both("all_changed")),
            report=pl.when(came_last).then("report").otherwise("report_other"),
            oldest_report=pl.when(is_older).then("oldest_report").otherwise("oldest_report_other"),
        )
        .select(_PIECE)
        .collect()
    )


def _both(name: str) -> list[str]:
    return [name, f"{name}_other"]
