"""The symbol that a filer names its reports after, as in `aapl-20090627.xml`. It is weak, but reaches back to 2009."""

import polars as pl

_NAMED = r"^([a-z]{1,5})[-_](?:20\d{6}|10-?[kq])"
_REPORTS = ["10-K", "10-Q", "20-F", "40-F"]


def symbols_in_names(filings: pl.DataFrame, document: str) -> pl.DataFrame:
    """Symbol evidence from rows of `cik`, `form`, `filing_date` and the name of a `document`."""
    reports = filings.lazy().filter(pl.col("form").is_in(_REPORTS))
    symbol = pl.col(document).str.extract(_NAMED).str.to_uppercase()
    named = reports.select("cik", symbol=symbol, date="filing_date", evidence=pl.lit("document_name"))
    return named.drop_nulls().collect()
