"""Which filings the crawler fetches one by one. The whole market's forms come in the quarterly data sets."""

from collections.abc import Iterable
from datetime import date

import polars as pl

from pitdb.sources.crawling import Params, Scope
from pitdb.sources.sec.documents.holdings_form import HOLDINGS_FORMS
from pitdb.sources.sec.documents.insider_form import INSIDER_FORMS

FIRST_INSIDER_FORM_DAY = date(2003, 6, 30)

_FORM = pl.col("form")
_EXCHANGE_REMOVAL = _FORM.str.starts_with("25-NSE")
_REPORTS_RESULTS = _FORM.str.starts_with("8-K") & pl.col("items").str.contains(r"(^|,)(2\.02|12)(,|$)")
_WORTH_READING = (_REPORTS_RESULTS | _FORM.is_in([*INSIDER_FORMS, *HOLDINGS_FORMS])).fill_null(False)
_INLINE_XBRL_FROM = date(2019, 6, 15)
_WORTH_TIMING = _FORM.str.contains(r"^(8-K|10-K|10-Q|20-F|40-F|6-K)")


def filings_to_read(scope: Scope) -> Iterable[Params]:
    """The watchlist's earnings 8-Ks and ownership forms, and every Form 25 in scope, which no data set has."""
    watched = pl.col("cik").is_in(scope.ciks)
    return _requests(scope, (watched & _WORTH_READING) | (_EXCHANGE_REMOVAL & (watched | scope.whole_market)))


def filings_to_time(scope: Scope) -> Iterable[Params]:
    """Reports whose acceptance time is in doubt. Those that are read whole bring their headers with them."""
    in_doubt = pl.col("cik").is_in(scope.ciks) & pl.col("clock").is_in(["assumed_eastern", "shifted"])
    wanted = _requests(scope, in_doubt & _WORTH_TIMING & ~_WORTH_READING)
    return ({**params, "folder": params["accession"].replace("-", "")} for params in wanted)


def covers_to_read(scope: Scope) -> Iterable[Params]:
    """The reports of listed companies for which companyfacts has statements but no cover count: it omits classes."""
    listed = scope.table("issuer_history").select("cik") if scope.whole_market else pl.LazyFrame({"cik": scope.ciks})
    counted = scope.table("fundamentals").filter(pl.col("concept") == "EntityCommonStockSharesOutstanding")
    reports = scope.table("filings").filter(
        _FORM.is_in(["10-K", "10-Q"]),
        pl.col("filing_date") >= max(scope.since, _INLINE_XBRL_FROM),
        pl.col("primary_document").str.ends_with(".htm"),
    )
    return (
        reports.join(listed.cast(pl.Int64), on="cik", how="semi")
        .join(scope.table("balance_checks"), on=["cik", "accession"], how="semi")
        .join(counted, on=["cik", "accession"], how="anti")
        .sort("filing_date", "accession", descending=True)
        .select(
            pl.col("cik").cast(pl.String),
            folder=pl.col("accession").str.replace_all("-", ""),
            document=pl.col("primary_document").str.strip_suffix(".htm"),
        )
        .collect()
        .to_dicts()
    )


def _requests(scope: Scope, condition: pl.Expr) -> Iterable[Params]:
    """A request for each such filing, newest first, and only one however many parties it has."""
    filings = scope.table("filings").filter(pl.col("filing_date") >= scope.since, condition)
    once = filings.group_by("accession").agg(pl.min("cik", "filing_date"))
    ordered = once.sort("filing_date", "accession", descending=True)
    return ordered.select(pl.col("cik").cast(pl.String), "accession").collect().to_dicts()
