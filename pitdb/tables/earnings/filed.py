"""What the SEC's filings say about earnings reports."""

from datetime import date

import polars as pl

from pitdb.clock.instants import day_of

# Results were Item 12 until the items were renumbered.
_RESULTS_ITEM = r"(^|,)(2\.02|12)(,|$)"
_ONLY_RESULTS_AND_EXHIBITS = r"^((2\.02|7\.01|9\.01|7|9|12)(,|$))+$"
_PERIODIC_FORMS = ["10-Q", "10-K", "10-K405", "10-QSB", "10-KSB", "10-QT", "10-KT"]
_MOST_DAYS_TO_FILE_AN_8K = 6
_A_QUARTER = pl.duration(days=80)
LONGEST_REPORTING_LAG = pl.duration(days=120)
IS_RESULTS_8K = (pl.col("form") == "8-K") & pl.col("items").str.contains(_RESULTS_ITEM)
IS_STATEMENT = pl.col("form").is_in(_PERIODIC_FORMS) & (pl.col("report_date") < pl.col("filing_date"))


def results_8ks(filings: pl.LazyFrame) -> pl.DataFrame:
    """Every 8-K under Item 2.02, which may be results, a warning or delivery figures."""
    filed_on = pl.coalesce(day_of(pl.col("accepted_at")), "filing_date")
    # An 8-K's own date is that of its earliest event, which is the release only when there is no other event.
    trails_its_release = pl.col("items").str.contains(_ONLY_RESULTS_AND_EXHIBITS) & (
        (filed_on - pl.col("report_date")).dt.total_days().is_between(1, _MOST_DAYS_TO_FILE_AN_8K)
    )
    return (
        filings.filter(IS_RESULTS_8K)
        .select(
            "cik",
            "accession",
            "accepted_at",
            "source",
            "raw_sha256",
            filed_at="available_at",
            filed_on=filed_on,
            event_date=pl.when(trails_its_release).then("report_date").otherwise(filed_on),
        )
        .collect()
    )


def filed_periods(filings: pl.LazyFrame) -> pl.DataFrame:
    """The first 10-Q or 10-K of each period."""
    return (
        filings.filter(IS_STATEMENT)
        .sort("cik", "report_date", "available_at", "accession")
        .unique(["cik", "report_date"], keep="first", maintain_order=True)
        .select("cik", filed_period="report_date", statement="accession", statement_at="available_at")
        .collect()
    )


def reports_by_8k(eight_ks: pl.DataFrame, periods: pl.DataFrame) -> pl.DataFrame:
    """For each period, the last 8-K between its end and the day of its 10-Q or 10-K.

    One that comes before or with an earlier period's late 10-K or 10-Q is about that period.
    """
    candidates = eight_ks.sort("event_date").join_asof(
        periods.sort("filed_period"),
        left_on="event_date",
        right_on="filed_period",
        by="cik",
        allow_exact_matches=False,
        check_sortedness=False,
    )
    statements = periods.select("cik", earlier_period="filed_period", earlier_on=day_of(pl.col("statement_at")))
    late = statements.filter(pl.col("earlier_on") - pl.col("earlier_period") > _A_QUARTER)
    with_late_statement = candidates.join(late, on="cik").filter(
        pl.col("earlier_period") < pl.col("filed_period"),
        pl.col("event_date") <= pl.col("earlier_on") + pl.duration(days=1),
        pl.col("earlier_on") < day_of(pl.col("statement_at")),
    )
    return (
        candidates.join(with_late_statement, on=["cik", "accession"], how="anti")
        .filter(
            pl.col("event_date") <= day_of(pl.col("statement_at")),
            pl.col("event_date") <= pl.col("filed_period") + LONGEST_REPORTING_LAG,
        )
        .sort(
            "cik", "filed_period", "event_date", "filed_at", "accession", descending=[False, False, True, False, False]
        )
        .unique(["cik", "filed_period"], keep="first", maintain_order=True)
        .rename({"event_date": "report_date", "filed_period": "period_end"})
    )


def linked(rows: pl.DataFrame, links: pl.DataFrame, by: str) -> pl.DataFrame:
    """Adds the other of `cik` and `security_id`, as of `report_date`.

    The first link also serves for earlier days: without prices, it starts only when a ticker file showed it.
    """
    first = pl.col("start_date") == pl.col("start_date").min().over(by)
    spans = links.select(
        "cik", "security_id", "end_date", _from=pl.when(first).then(date.min).otherwise("start_date")
    ).sort("_from", "cik", "security_id")
    other = "cik" if by == "security_id" else "security_id"
    joined = rows.sort("report_date", maintain_order=True).join_asof(
        spans, left_on="report_date", right_on="_from", by=by, check_sortedness=False
    )
    ended = pl.col("report_date") > pl.col("end_date")
    return joined.with_columns(pl.when(ended).then(None).otherwise(other).alias(other)).drop("_from", "end_date")
