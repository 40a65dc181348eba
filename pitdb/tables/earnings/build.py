import polars as pl

from pitdb.clock import calendar
from pitdb.clock.availability import at_capture, available, either
from pitdb.clock.instants import day_of, start_of_day
from pitdb.contract.load import Load
from pitdb.contract.ordering import join_nearest
from pitdb.contract.step import Inputs, Result, System, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.earnings import VENDOR_REPORTS
from pitdb.identity.contracts import ISSUER_HISTORY, KIND_HISTORY
from pitdb.identity.placing import ISSUERS, PLACING, place
from pitdb.tables.action_coverage import ACTION_COVERAGE
from pitdb.tables.all_splits import ALL_SPLITS
from pitdb.tables.earnings.as_announced import as_announced, checked_against_filings
from pitdb.tables.earnings.contracts import EARNINGS, EARNINGS_CALENDAR
from pitdb.tables.earnings.filed import IS_RESULTS_8K, IS_STATEMENT, filed_periods, linked, reports_by_8k, results_8ks
from pitdb.tables.earnings.timing import with_timing
from pitdb.tables.earnings.vendor_reports import SAME_REPORT, one_per_report
from pitdb.tables.filings import FILINGS
from pitdb.tables.fundamentals import FUNDAMENTALS, ORIGINAL_FILINGS

_REPORT = ("security_id", "report_date")
_IS_SPLIT = pl.col("kind") == "split"
_IS_EPS = (pl.col("item") == "eps_diluted") & (pl.col("period") == "Q") & pl.col("derived_from").is_null()
_EXPECTED = ("period_end", "timing", "eps_estimate", "revenue_estimate")


@builds(
    EARNINGS,
    EARNINGS_CALENDAR,
    loads={EARNINGS: VENDOR_REPORTS, EARNINGS_CALENDAR: VENDOR_REPORTS},
    uses=[
        *(*PLACING, ISSUERS),
        Use(KIND_HISTORY, where=lambda _: pl.col("is_primary"), columns=("security_id", "start_date"), premise=True),
        Use(FILINGS, where=lambda _: IS_RESULTS_8K | IS_STATEMENT, premise=True),
        Use(FUNDAMENTALS, where=lambda _: _IS_EPS),
        Use(ORIGINAL_FILINGS, where=lambda _: _IS_EPS, columns=("cik", "period_end", "value"), premise=True),
        Use(ALL_SPLITS, columns=("security_id", "ex_date", "value"), premise=True),
        Use(ACTION_COVERAGE, where=lambda _: _IS_SPLIT, columns=("security_id", "start_date", "end_date")),
    ],
)
def earnings(inputs: Inputs) -> dict[Table | System, Result]:
    given = inputs.load(VENDOR_REPORTS).reject(
        calendar.trading_days_after(pl.col("report_date")).is_null(), "the report date is outside the calendar"
    )
    not_out = pl.col("eps_actual").is_null() & (pl.col("report_date") >= day_of(pl.col("captured_at")))
    expected, past = given.split(not_out)
    expected = place(expected, inputs, "report_date").with_columns(at_capture())
    links = inputs[ISSUER_HISTORY].collect()
    filings = inputs[FILINGS].collect().lazy()
    eight_ks, periods = results_8ks(filings), filed_periods(filings)
    basis = [inputs[table].collect() for table in (ALL_SPLITS, ACTION_COVERAGE)]
    filed = inputs[ORIGINAL_FILINGS].rename({"value": "filed_eps"}).collect()

    past = past.reject(pl.col("report_date") > day_of(pl.col("captured_at")), "it has an EPS before its report date")
    past = place(past, inputs, "report_date").then(linked, links, "security_id")
    reports = one_per_report(past, eight_ks, periods).then(with_timing).then(as_announced, *basis)
    reports = _versioned(reports.then(checked_against_filings, basis[0], filed)).then(
        _with_prior_estimate, expected.rows, basis
    )
    from_8ks = _reports_without_a_vendor(reports_by_8k(eight_ks, periods), reports.rows, links, inputs)
    return {
        EARNINGS: reports.extend(from_8ks),
        EARNINGS_CALENDAR: expected.revised(("security_id", "source", "report_date"), _EXPECTED),
    }


def _versioned(reports: Load) -> Load:
    """A capture that merely lacks the EPS does not withdraw another's."""
    lacks_eps = pl.col("eps_actual").is_null() & pl.col("eps_actual").is_not_null().any().over(_REPORT)
    return reports.merge(lacks_eps, _REPORT, ["eps_actual"]).revised(_REPORT, ["eps_actual"])


def _with_prior_estimate(reports: pl.DataFrame, expected: pl.DataFrame, basis: list[pl.DataFrame]) -> pl.DataFrame:
    """The same vendor's last estimate from before the news; else its own later account, marked as such."""
    asked = reports.select(*_REPORT, "source", "base_date").unique()
    estimates = expected.drop_nulls("eps_estimate").rename({"report_date": "expected_on"})
    near = pl.col("expected_on").is_between(
        pl.col("report_date").dt.offset_by(f"-{SAME_REPORT}"), pl.col("report_date").dt.offset_by(SAME_REPORT)
    )
    before_the_news = pl.col("captured_at") <= pl.max_horizontal(
        calendar.close_of(pl.col("base_date")), start_of_day(pl.col("report_date"))
    )
    latest = (
        asked.join(estimates, on=["security_id", "source"])
        .filter(near, before_the_news)
        .sort("captured_at", "raw_sha256", "expected_on")
        .unique(_REPORT, keep="last", maintain_order=True)
    )
    prior = as_announced(latest, *basis).select(*_REPORT, _prior="eps_estimate", _prior_at="captured_at")
    is_prior = pl.col("_prior").is_not_null()
    estimate = pl.coalesce("_prior", "eps_estimate")
    return reports.join(prior, on=_REPORT, how="left", maintain_order="left").with_columns(
        eps_estimate=estimate,
        estimate_is_pit=is_prior,
        estimate_at=pl.when(is_prior).then("_prior_at").when(estimate.is_not_null()).then("captured_at"),
    )


def _reports_without_a_vendor(
    by_8k: pl.DataFrame, by_vendor: pl.DataFrame, links: pl.DataFrame, inputs: Inputs
) -> pl.DataFrame:
    primary = inputs[KIND_HISTORY].group_by("security_id").agg(primary_from=pl.max("start_date")).collect()
    # A class that takes over has its issuer's reports from that day on.
    links = links.join(primary, on="security_id").with_columns(pl.max_horizontal("start_date", "primary_from"))
    reports = linked(by_8k, links, "cik").drop_nulls("security_id")
    told = by_vendor.select("security_id", told_on="report_date").sort("told_on")
    untold = (
        reports.join(by_vendor, on=["security_id", "period_end"], how="anti", maintain_order="left")
        .pipe(join_nearest, told, "report_date", "told_on", by="security_id", within=SAME_REPORT)
        .filter(pl.col("told_on").is_null())
        .unique(_REPORT, keep="first", maintain_order=True)
    )
    gaap = inputs[FUNDAMENTALS].sort("available_at", "period_start", "value")
    eps = gaap.group_by("cik", "period_end", statement="accession").agg(
        eps_actual=pl.first("value"), eps_at=pl.first("available_at")
    )
    dated = with_timing(untold.with_columns(timing=pl.lit(None, pl.String)))
    identified = either(
        pl.col("statement_at") > pl.col("filed_at"),
        available(pl.col("statement_at"), "identified_by_statement"),
        available(pl.col("filed_at"), "earnings_8k"),
    )
    return dated.join(eps.collect(), on=["cik", "period_end", "statement"], how="left").with_columns(
        *identified,
        eps_actual=pl.when(pl.col("eps_at") <= identified.at).then("eps_actual"),
        eps_basis=pl.lit("as_announced"),
        estimate_is_pit=False,
    )
