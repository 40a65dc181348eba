"""Fails-to-deliver files: a real file's rows, on other days and for other securities."""

from datetime import date
from functools import cache
from pathlib import Path
from zipfile import ZipFile

import polars as pl

from benchmarks.scaled.filers import COMPANIES
from benchmarks.scaled.issuers import Issuer, new_zip

_FILES = 410
_FIRST_MONTH = date(2009, 7, 1)
_FIRST_FILING_YEAR = 2011
"""A company whose facts begin by then is older than XBRL."""
_SECURITIES_IN_A_FILE = 12_000
_FUND_YEARS = 6


def securities_in(year: int, companies: list[Issuer], scale: float) -> pl.DataFrame:
    """The `cusip`, `symbol` and `name` of that year's companies, and of enough funds to fill a file."""
    alive = [one for one in companies if one.first_year <= max(year, _FIRST_FILING_YEAR) and year <= one.last_year]
    funds = [
        Issuer(
            COMPANIES + place + _SECURITIES_IN_A_FILE * ((year - 2000 + place % _FUND_YEARS) // _FUND_YEARS), year, year
        )
        for place in range(round(_SECURITIES_IN_A_FILE * scale) - len(alive))
    ]
    rows = [(issuer.cusip, issuer.symbol, issuer.name) for issuer in (*alive, *funds)]
    return pl.DataFrame(rows, ["cusip", "symbol", "name"], orient="row")


def write_fails(corpus: Path, folder: Path, companies: list[Issuer], scale: float) -> None:
    real = [_real_rows(path) for path in sorted(corpus.glob("sec/ftd/*.zip"))]
    securities = cache(lambda year: securities_in(year, companies, scale).with_row_index("place"))
    months = pl.date_range(_FIRST_MONTH, date(2100, 1, 1), "1mo", eager=True).head(_FILES // 2)
    for number, (month, half) in enumerate((month, half) for month in months for half in "ab"):
        days = pl.date_range(month, pl.lit(month).dt.month_end(), eager=True)
        days = days.filter(days.dt.is_business_day() & ((days.dt.day() < 15) == (half == "a")))
        rows = (
            real[number % len(real)]
            .join(days.dt.strftime("%Y%m%d").to_frame("SETTLEMENT DATE").with_row_index("day"), on="day")
            .join(securities(month.year), on="place")
            .sort("day", "cusip")
            .rename({"cusip": "CUSIP", "symbol": "SYMBOL", "name": "DESCRIPTION"})
            .select("SETTLEMENT DATE", "CUSIP", "SYMBOL", "QUANTITY (FAILS)", "DESCRIPTION", "PRICE")
        )
        trailer = f"Trailer record count {rows.height}\nTrailer total quantity of shares 0\n"
        with new_zip(folder / f"cnsfails{month:%Y%m}{half}.zip") as archive:
            archive.writestr(f"cnsfails{month:%Y%m}{half}.txt", rows.write_csv(separator="|") + trailer)


def _real_rows(path: Path) -> pl.DataFrame:
    """With the number of each row's `day`, and the `place` of its security."""
    with ZipFile(path) as archive:
        table = archive.read(archive.namelist()[0]).partition(b"Trailer record count")[0]
    rows = pl.read_csv(
        table, separator="|", quote_char=None, infer_schema=False, encoding="utf8-lossy", truncate_ragged_lines=True
    )
    day, place = (pl.col(name).rank("dense") - 1 for name in ("SETTLEMENT DATE", "CUSIP"))
    return rows.select("QUANTITY (FAILS)", "PRICE", day=day, place=place)
