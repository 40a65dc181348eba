"""Quarters and trailing years from the periods that filings report, out of operands that stood together."""

import polars as pl

from pitdb.tables.statements.periods import IS_QUARTER, IS_SHORT_OF_A_YEAR, IS_YEAR, YEAR_DAYS

_MOST_PIECES = 4
_BLOCK = pl.col("closes").to_physical() // 400  # Days. The pieces of a year close in one block, or in two.
_DATES = ("closes", "period_start", "period_end", "available_at", "until", "meaning")
_SHARED_MEANING = pl.col("meaning") & pl.col("meaning_other")
_PIECE = (
    *("series", "for_year", "opens", "closes", "period_start", "period_end", "value", "available_at", "until"),
    *(
        "oldest_at",
        "changed_at",
        "all_changed",
        "own_changed",
        "basis",
        "meaning",
        "report",
        "labelled_by",
        "oldest_report",
    ),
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
        basis=flows.select("series", "basis_since").hash_rows(),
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
    is_longer = pl.col("closes") > pl.col("closes_other")
    return _combined(
        _pairs(reported.filter(~IS_QUARTER), reported.filter(~IS_YEAR), "opens", is_longer),
        value=pl.col("value") - pl.col("value_other"),
        opens=pl.col("closes_other"),
        period_start=pl.col("period_end_other") + pl.duration(days=1),
    )


def _trailing_years(latest: pl.DataFrame, pieces: pl.DataFrame) -> pl.DataFrame:
    """TTMs, made by putting earlier pieces in front until they fill a year. One does, unless the year end changed."""
    years, whole, growing = [], latest.filter(IS_YEAR), latest.filter(IS_SHORT_OF_A_YEAR)
    while True:
        years.append(_before_any(_lengthened(growing, pieces, YEAR_DAYS), whole))
        if len(years) == _MOST_PIECES - 1 or growing.is_empty():
            return pl.concat(years)
        whole = pl.concat([whole, years[-1]])
        growing = _before_any(growing, whole)
        pieces, whole = (_near(many, growing) for many in (pieces, whole))
        growing = _lengthened(growing, pieces, (1, YEAR_DAYS[0] - 1))


def _lengthened(rows: pl.DataFrame, pieces: pl.DataFrame, days: tuple[int, int]) -> pl.DataFrame:
    length = (pl.col("period_end") - pl.col("period_start_other")).dt.total_days() + 1
    return _combined(
        _pairs(rows, pieces, "closes", length.is_between(*days)),
        value=pl.col("value") + pl.col("value_other"),
        opens=pl.col("opens_other"),
        period_start=pl.col("period_start_other"),
    )


def _before_any(rows: pl.DataFrame, whole: pl.DataFrame) -> pl.DataFrame:
    """The rows from before a simpler way gave their year."""
    year = _key("series", pl.col("closes"))
    first = whole.group_by(year).agg(known_at=pl.min("available_at"))
    joined = rows.select(year, "available_at").join(first, on="key", how="left", maintain_order="left")
    return rows.filter((joined["available_at"] < joined["known_at"]).fill_null(True))


def _near(many: pl.DataFrame, few: pl.DataFrame) -> pl.DataFrame:
    """The rows that close in about the year before one of the few. A join pays for every row of its larger side."""
    wanted = pl.concat(few.select(_key("series", _BLOCK - back)) for back in (0, 1))
    return many.filter(_key("series", _BLOCK).is_in(wanted["key"].implode()))


def _key(number: str, day: pl.Expr) -> pl.Expr:
    """One integer for the two columns, which joins several times faster. The sum wraps around."""
    return (pl.col(number).hash() + day.cast(pl.Int64).reinterpret(signed=False)).alias("key")


def _pairs(rows: pl.DataFrame, others: pl.DataFrame, at_opening: str, fits: pl.Expr) -> pl.DataFrame:
    """Operands of one `basis` and `meaning`, each of which was its figure's latest report at some common time.

    `at_opening` names the end of the other that meets a row's start. Few pairs fit, so only those are filled in.
    """
    stood_together = (pl.max_horizontal(_both("available_at")) < pl.min_horizontal(_both("until"))).fill_null(True)
    left, right = (
        side.lazy().with_row_index().select(_key("basis", pl.col(end)), "index", *_DATES)
        for side, end in ((rows, "opens"), (others, at_opening))
    )
    found = (
        left.join(right, on="key", suffix="_other")
        .filter(fits, stood_together, _SHARED_MEANING > 0)
        .select(_both("index"))
        .collect()
    )
    return rows.rechunk()[found["index"]].hstack(
        others.rechunk()[found["index_other"]].rename(lambda name: f"{name}_other")
    )


def _combined(pairs: pl.DataFrame, **span: pl.Expr) -> pl.DataFrame:
    came_last = pl.col("available_at") >= pl.col("available_at_other")
    is_older = pl.col("oldest_at") < pl.col("oldest_at_other")
    return (
        pairs.lazy()
        .with_columns(
            **span,
            available_at=pl.max_horizontal(_both("available_at")),
            until=pl.min_horizontal(_both("until")),
            oldest_at=pl.min_horizontal(_both("oldest_at")),
            changed_at=pl.max_horizontal(_both("changed_at")),
            meaning=_SHARED_MEANING,
            all_changed=pl.all_horizontal(_both("all_changed")),
            report=pl.when(came_last).then("report").otherwise("report_other"),
            oldest_report=pl.when(is_older).then("oldest_report").otherwise("oldest_report_other"),
        )
        .select(_PIECE)
        .collect()
    )


def _both(name: str) -> list[str]:
    return [name, f"{name}_other"]
