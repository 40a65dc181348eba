"""13F data sets: a real quarter's filings, moved to other quarters, each with its real share of the lines."""

import gzip
from datetime import date
from pathlib import Path
from typing import NamedTuple

import polars as pl

from benchmarks.scaled.issuers import Issuer, new_zip

_LINES_A_QUARTER = 3_500_000
_REAL_SET, _REAL_START = "sec/13f-dataset/01mar2025-31may2025", date(2025, 3, 1)
REAL_YEAR = 2025
QUARTERS = range(-3, 5)
"""Counted from the real one. 0 to 3 report the quarters of its year."""
_FILINGS_AT_ONCE = 1_000
_FIRST_MANAGER_CIK, _FIRST_UNKNOWN_SECURITY = 6_000_000, 500_000
_DATE = "%d-%b-%Y"


class Holdings(NamedTuple):
    names: list[str]
    lines: int
    positions: int
    """Distinct by manager, period, CUSIP and kind."""


def write_holdings(corpus: Path, folder: Path, securities: pl.DataFrame, scale: float) -> dict[int, pl.DataFrame]:
    """Returns each quarter's filings, for `totals`. One CUSIP in six is in no fails file."""
    unknown = [Issuer(_FIRST_UNKNOWN_SECURITY + number, 0, 0) for number in range(securities.height // 5)]
    bonds = pl.DataFrame([(one.cusip, one.symbol, one.name) for one in unknown], securities.schema, orient="row")
    held = pl.concat([securities, bonds]).sample(fraction=1, shuffle=True, seed=0)
    filings, covers, summaries = (_read(corpus, name) for name in ("SUBMISSION", "COVERPAGE", "SUMMARYPAGE"))
    entries = pl.col("TABLEENTRYTOTAL").cast(pl.Int64).fill_null(0)
    last_line = (entries.cum_sum() / entries.sum() * _LINES_A_QUARTER * scale).round().cast(pl.Int64)
    real = (
        filings.join(covers, on="ACCESSION_NUMBER", maintain_order="left")
        .join(summaries, on="ACCESSION_NUMBER", how="left", maintain_order="left")
        .with_columns(
            manager=pl.col("CIK").rank("dense").cast(pl.Int64), lines=last_line - last_line.shift().fill_null(0)
        )
        .with_columns(positions=(_position(pl.col("lines") - 1) + 1).clip(0, held.height))
    )
    written = {quarter: _moved(real, quarter) for quarter in QUARTERS}
    for quarter, moved in written.items():
        with new_zip(folder / _name(quarter)) as archive:
            for name, table in (("SUBMISSION", filings), ("COVERPAGE", covers), ("SUMMARYPAGE", summaries)):
                archive.writestr(f"{name}.tsv", _as_text(moved.select(table.columns)))
            with archive.open("INFOTABLE.tsv", "w", force_zip64=True) as member:
                for number, some in enumerate(moved.iter_slices(_FILINGS_AT_ONCE)):
                    member.write(_as_text(_lines(some, held, number * _LINES_A_QUARTER + quarter), header=not number))
    return written


def totals(written: dict[int, pl.DataFrame], quarters: range) -> Holdings:
    """The filings of one manager and period hold the first so many of the same positions, so the longest has all."""
    filings = pl.concat(written[quarter] for quarter in quarters)
    positions = filings.group_by("CIK", "PERIODOFREPORT").agg(pl.max("positions"))["positions"].sum()
    return Holdings([_name(quarter) for quarter in quarters], int(filings["lines"].sum()), int(positions))


def _read(corpus: Path, name: str) -> pl.DataFrame:
    body = gzip.decompress((corpus / _REAL_SET / f"{name}.tsv.gz").read_bytes())
    return pl.read_csv(body, separator="\t", quote_char=None, infer_schema=False, encoding="utf8-lossy")


def _as_text(rows: pl.DataFrame, *, header: bool = True) -> bytes:
    return rows.write_csv(separator="\t", quote_style="never", include_header=header).encode()


def _name(quarter: int) -> str:
    first, following = (pl.lit(_REAL_START).dt.offset_by(f"{3 * number}mo") for number in (quarter, quarter + 1))
    days = pl.select(first=first, last=following.dt.offset_by("-1d")).row(0)
    return "-".join(f"{day:%d%b%Y}".lower() for day in days) + "_form13f.zip"


def _moved(filings: pl.DataFrame, quarter: int) -> pl.DataFrame:
    filed, period = (
        pl.col(name).str.to_date(_DATE).dt.offset_by(f"{3 * quarter}mo") for name in ("FILING_DATE", "PERIODOFREPORT")
    )
    cik = (pl.col("manager") + _FIRST_MANAGER_CIK).cast(pl.String).str.zfill(10)
    serial = (pl.int_range(pl.len()) + 20_000 * QUARTERS.index(quarter)).cast(pl.String).str.zfill(6)
    return filings.with_columns(
        ACCESSION_NUMBER=pl.format("{}-{}-{}", cik, filed.dt.strftime("%y"), serial),
        CIK=cik,
        FILING_DATE=filed.dt.strftime(_DATE).str.to_uppercase(),
        PERIODOFREPORT=period.dt.month_end().dt.strftime(_DATE).str.to_uppercase(),
    )


def _position(line: pl.Expr) -> pl.Expr:
    """One line in five repeats a position, as for another adviser."""
    return line * 4 // 5


def _lines(filings: pl.DataFrame, held: pl.DataFrame, first_key: int) -> pl.DataFrame:
    lines = filings.filter(pl.col("lines") > 0).select("ACCESSION_NUMBER", "manager", line=pl.int_ranges("lines"))
    lines = lines.explode("line").with_columns(place=(_position(pl.col("line")) + 97 * pl.col("manager")) % held.height)
    key, place = pl.int_range(pl.len()) + first_key + _LINES_A_QUARTER, pl.col("place")
    shares = (key.hash() % 90_000 + 100).cast(pl.Int64)
    return lines.hstack(held[lines["place"]]).select(
        "ACCESSION_NUMBER",
        INFOTABLE_SK=key,
        NAMEOFISSUER="name",
        TITLEOFCLASS=pl.lit("COM"),
        CUSIP="cusip",
        FIGI=pl.lit(None, pl.String),
        VALUE=shares * (place % 200 + 5),
        SSHPRNAMT=shares,
        SSHPRNAMTTYPE=pl.lit("SH"),
        PUTCALL=pl.when((place + pl.col("manager")) % 25 == 0).then(pl.lit("Call")),
        INVESTMENTDISCRETION=pl.lit("SOLE"),
        OTHERMANAGER=pl.lit(None, pl.String),
        VOTING_AUTH_SOLE=shares,
        VOTING_AUTH_SHARED=0,
        VOTING_AUTH_NONE=0,
    )
