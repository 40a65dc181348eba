"""The SEC's quarterly data sets of insider forms and of Form 13F: every filer's, with dates but no times."""

from calendar import monthrange
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, timedelta
from functools import partial
from itertools import pairwise

import polars as pl

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.ownership import HOLDING_LINES, INSIDER_LINES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Crawl, Params, Scope, while_recent
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.sec.data_sets import pieces_of
from pitdb.sources.sec.documents.holdings_form import HOLDING_TAGS
from pitdb.sources.sec.documents.insider_form import typed_symbol
from pitdb.sources.sec.provider import INDEX_PAGES, SEC

_FOLDERS = ("https://www.sec.gov/files/structureddata/data", "https://www.sec.gov/files/datastandardsinnovation/data")
_LONGEST_DELAY_DAYS = 45
_FIRST_INSIDER_SET_DAY = date(2006, 1, 1)
_FIRST_HOLDINGS_SET_DAY = date(2013, 4, 1)
# From here the 13F sets end with the months in which the forms are due. The first has two months.
_HOLDINGS_SHIFT_DAY = date(2024, 1, 1)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_INSIDER_FILING = {
    "ISSUERCIK": "cik",
    "ISSUERNAME": "name",
    "ISSUERTRADINGSYMBOL": "symbol",
    "DOCUMENT_TYPE": "form",
    "FILING_DATE": "filing_date",
    "DATE_OF_ORIG_SUB": "original_filing_date",
    "AFF10B5ONE": "is_planned",
}
_OWNER = {
    "RPTOWNERCIK": "owner_cik",
    "RPTOWNERNAME": "owner_name",
    "RPTOWNER_RELATIONSHIP": "roles",
    "RPTOWNER_TITLE": "officer_title",
}
_TRANSACTION = {
    "SECURITY_TITLE": "security_title",
    "TRANS_DATE": "transaction_date",
    "TRANS_CODE": "transaction_code",
    "TRANS_SHARES": "shares",
    "TRANS_PRICEPERSHARE": "price",
    "TRANS_ACQUIRED_DISP_CD": "direction",
    "SHRS_OWND_FOLWNG_TRANS": "shares_after",
    "DIRECT_INDIRECT_OWNERSHIP": "ownership",
}
_HOLDINGS_FILING = {
    "CIK": "manager_cik",
    "SUBMISSIONTYPE": "form",
    "FILING_DATE": "filing_date",
    "PERIODOFREPORT": "period_end",
}
_COVER = {"AMENDMENTTYPE": "amendment_type", "AMENDMENTNO": "amendment_number"}
# The data sets name a line's columns after the form's tags.
_HOLDING = {"INFOTABLE_SK": "order"} | {tag.upper(): name for name, tag in HOLDING_TAGS.items()}
_COLUMNS_ADDED_IN_2023 = {"AFF10B5ONE"}
_ORDER = pl.col("order").cast(pl.Int64, strict=False)


def _ended(scope: Scope, starts: Iterable[date]) -> list[tuple[date, date]]:
    """The periods between those starts that the scope wants, newest first. These files hold the whole market."""
    periods = ((first, following - timedelta(days=1)) for first, following in pairwise(starts))
    return [(first, last) for first, last in periods if scope.whole_market and scope.since <= last < scope.today][::-1]


def _every_three_months(first: date, last: date) -> list[date]:
    return pl.date_range(first, last, "3mo", eager=True).to_list()


def _quarter(day: date) -> str:
    return f"{day.year}q{(day.month + 2) // 3}"


def _insider_quarters(scope: Scope) -> Iterable[Params]:
    quarters = _ended(scope, _every_three_months(_FIRST_INSIDER_SET_DAY, scope.today))
    return ({"period": _quarter(first)} for first, _ in quarters)


def _holdings_periods(scope: Scope) -> Iterable[Params]:
    starts = _every_three_months(_FIRST_HOLDINGS_SET_DAY, _HOLDINGS_SHIFT_DAY)
    starts += _every_three_months(_HOLDINGS_SHIFT_DAY.replace(month=3), scope.today)
    for first, last in _ended(scope, starts):
        days = "-".join(f"{day.day:02}{_MONTHS[day.month - 1]}{day.year}" for day in (first, last))
        yield {"period": _quarter(first) if first < _HOLDINGS_SHIFT_DAY else days}


def _last_day(params: Params) -> date:
    """The end of a period that is written `2023q4` or `01jun2026-31aug2026`."""
    period = params["period"]
    if "-" in period:
        return date(int(period[-4:]), _MONTHS.index(period[-7:-4]) + 1, int(period[-9:-7]))
    year, month = int(period[:4]), 3 * int(period[-1])
    return date(year, month, monthrange(year, month)[1])


def _crawl(periods: Callable[[Scope], Iterable[Params]], priority: int, page: str) -> Crawl:
    return Crawl(
        periods,
        refresh=None,
        priority=priority,
        may_be_absent=while_recent(_last_day, _LONGEST_DELAY_DAYS),
        moves=True,
        index_page=INDEX_PAGES + page,
    )


def _member_named(capture: Capture, name: str) -> str | None:
    """The full name of the member with that file name. Some sets keep their files in a folder."""
    members = capture.zip.NameToInfo if capture.is_zip else ()
    return next((member for member in members if member.rpartition("/")[2].lower() == name.lower()), None)


def _has_member(name: str, capture: Capture) -> bool:
    if capture.head.upper().startswith(b"ACCESSION_NUMBER\t"):
        raise UnreadableFile("it is one part of an SEC data set, and means nothing alone; import the whole zip")
    return _member_named(capture, name) is not None


@endpoint(
    SEC,
    *(folder + "/insider-transactions-data-sets/{period}_form345.zip" for folder in _FOLDERS),
    yields=(INSIDER_LINES, SYMBOL_EVIDENCE),
    recognises=partial(_has_member, "REPORTINGOWNER.tsv"),
    crawl=_crawl(_insider_quarters, 65, "insider-transactions-data-sets"),
)
def insider_data_set(capture: Capture) -> Parsed:
    filings = _read(capture, "SUBMISSION.tsv", _INSIDER_FILING).with_columns(
        _iso_dates("filing_date", "original_filing_date")
    )
    lines = (
        _transactions(capture)
        .join(filings, on="accession", how="left", maintain_order="left", validate="m:1")
        .join(_owners(capture), on="accession", how="left", maintain_order="left")
    )
    yield INSIDER_LINES, _never_empty(lines)
    yield SYMBOL_EVIDENCE, _symbol_evidence(filings)


def _symbol_evidence(filings: pl.DataFrame) -> pl.DataFrame:
    """The first and last day on which each issuer was given each symbol."""
    cleaned = {text: typed_symbol(text) for text in filings["symbol"].drop_nulls().unique()}
    symbol = pl.col("symbol").replace_strict(cleaned, default=None, return_dtype=pl.String)
    named = filings.select("cik", "name", symbol, date="filing_date").drop_nulls("symbol")
    day, pair = pl.col("date"), ("cik", "symbol")
    ends = named.filter((day == day.min().over(pair)) | (day == day.max().over(pair)))
    once = ends.unique([*pair, "date"], keep="first", maintain_order=True)
    return once.with_columns(evidence=pl.lit("ownership_form"))


@endpoint(
    SEC,
    *(folder + "/form-13f-data-sets/{period}_form13f.zip" for folder in _FOLDERS),
    yields=(HOLDING_LINES,),
    recognises=partial(_has_member, "COVERPAGE.tsv"),
    crawl=_crawl(_holdings_periods, 70, "form-13f-data-sets"),
)
def holdings_data_set(capture: Capture) -> Parsed:
    filings = (
        _read(capture, "SUBMISSION.tsv", _HOLDINGS_FILING)
        .with_columns(_iso_dates("filing_date", "period_end"))
        .join(_read(capture, "COVERPAGE.tsv", _COVER), on="accession", how="left")
        .with_columns(filed_in="filing_date")
    )
    # A filing's lines can be anywhere in the table, so none is numbered until all are read.
    pieces = [piece.with_columns(_ORDER) for piece in _pieces(capture, "INFOTABLE.tsv", _HOLDING)]
    keys = pl.concat(piece.select(pl.col("accession").cast(pl.Categorical), "order") for piece in pieces)
    if keys.is_empty() and _never_empty(filings)["form"].str.starts_with("13F-NT").all():
        return  # Notices have no lines.
    lines = _never_empty(keys).select(line=pl.col("order").rank("ordinal").over("accession"))
    while pieces:
        piece = pieces.pop(0)
        numbered, lines = piece.hstack(lines.head(piece.height)), lines.slice(piece.height)
        yield HOLDING_LINES, numbered.join(filings, on="accession", how="left", maintain_order="left", validate="m:1")


def _transactions(capture: Capture) -> pl.DataFrame:
    """Every transaction, numbered as on its form: the derivatives come last."""
    tables = [
        _read(capture, f"{table}.tsv", {**_TRANSACTION, f"{table}_SK": "order"}).with_columns(
            is_derivative=is_derivative
        )
        for table, is_derivative in (("NONDERIV_TRANS", False), ("DERIV_TRANS", True))
        if not is_derivative or _member_named(capture, f"{table}.tsv")
    ]
    return (
        pl.concat(tables)
        .sort("accession", "is_derivative", _ORDER, maintain_order=True)
        .with_columns(
            _iso_dates("transaction_date"),
            line=pl.int_range(1, pl.len() + 1).over("accession"),
            is_acquisition=pl.col("direction").replace_strict({"A": True, "D": False}, default=None),
            is_direct=pl.col("ownership").replace_strict({"D": True, "I": False}, default=None),
        )
    )


def _owners(capture: Capture) -> pl.DataFrame:
    """One row for each filing, as for a single form: the lowest CIK, with the roles of all who sign."""
    roles = pl.col("roles").str.to_lowercase().str.replace_all(" ", "")
    return (
        _read(capture, "REPORTINGOWNER.tsv", _OWNER)
        .sort(pl.col("owner_cik").str.zfill(10), maintain_order=True)
        .group_by("accession")
        .agg(
            pl.first("owner_cik", "owner_name"),
            pl.col("officer_title").drop_nulls().first(),
            owner_count=pl.len(),
            is_director=roles.str.contains("director").any(),
            is_officer=roles.str.contains("officer").any(),
            is_ten_percent_owner=roles.str.contains("tenpercent").any(),
        )
    )


def _read(capture: Capture, name: str, fields: Mapping[str, str]) -> pl.DataFrame:
    return pl.concat(_pieces(capture, name, fields))


def _pieces(capture: Capture, name: str, fields: Mapping[str, str]) -> Iterator[pl.DataFrame]:
    member = _member_named(capture, name)
    if member is None:
        raise UnreadableFile(f"the data set lacks {name}")
    for piece in (piece.rename(str.upper) for piece in pieces_of(capture, member)):
        absent = fields.keys() - piece.collect_schema().names()
        if lacking := sorted(absent - _COLUMNS_ADDED_IN_2023):
            raise UnreadableFile(f"{name} lacks the column {lacking[0]}")
        columns = {new: pl.lit(None, pl.String) if old in absent else old for old, new in fields.items()}
        rows = piece.select(accession="ACCESSION_NUMBER", **columns).collect()
        yield rows.with_columns(_unquoted(column) for column in columns if rows[column].str.starts_with('"').any())


def _unquoted(name: str) -> pl.Expr:
    """The column without the CSV quoting of newer sets. The reader leaves it, lest a stray quote swallow rows."""
    inside = pl.col(name).str.extract(r'^"(.*)"$').str.replace_all('""', '"', literal=True)
    return inside.fill_null(pl.col(name))


def _iso_dates(*names: str) -> list[pl.Expr]:
    """The columns with `31-MAR-2025` as `2025-03-31`. Other text is left for the log."""
    return [
        pl.col(name).str.to_date("%d-%b-%Y", strict=False).cast(pl.String).fill_null(pl.col(name)) for name in names
    ]


def _never_empty(rows: pl.DataFrame) -> pl.DataFrame:
    if rows.is_empty():
        raise UnreadableFile("the data set has no rows")
    return rows
