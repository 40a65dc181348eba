"""What the providers' renderers share: reply bodies, and filters and formats for their rows."""

import io
import zipfile
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import Any

import msgspec
import polars as pl

from pitdb.clock.instants import NEW_YORK
from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.truth.roster import Security

Query = Mapping[str, str]
Row = dict[str, Any]
Renderer = Callable[[Market, str, Query], Reply]

NOT_FOUND = Reply(b"Not Found", status=404)
_S3_ERROR = b'<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>%b</Code><Message>%b</Message></Error>'
ACCESS_DENIED = Reply(_S3_ERROR % (b"AccessDenied", b"Access Denied"), "application/xml", 403)
NO_SUCH_KEY = Reply(_S3_ERROR % (b"NoSuchKey", b"The specified key does not exist."), "application/xml", 404)
WEBSITE = "https://simulated.example"


def json_reply(content: object, status: int = 200) -> Reply:
    return Reply(msgspec.json.encode(content), "application/json", status)


def zip_reply(members: Iterable[tuple[str, bytes]]) -> Reply:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, body in members:
            # A ZipInfo has a fixed time, where a bare name would get the wall clock's.
            archive.writestr(zipfile.ZipInfo(name), body, zipfile.ZIP_DEFLATED, compresslevel=1)
    return Reply(buffer.getvalue(), "application/zip")


def delimited(rows: pl.DataFrame, separator: str = ",", newline: str = "\n") -> bytes:
    return rows.write_csv(separator=separator, line_terminator=newline, quote_style="never").encode()


def fixed(number: pl.Expr | str, places: int) -> pl.Expr:
    """A number as text, with trailing zeros."""
    column = pl.col(number) if isinstance(number, str) else number
    return column.round(places).cast(pl.Decimal(38, places)).cast(pl.String)


def wall_time(column: str, pattern: str = "%Y-%m-%d %H:%M:%S") -> pl.Expr:
    return pl.col(column).dt.convert_time_zone(NEW_YORK).dt.strftime(pattern)


def within(column: str, query: Query, start: str = "from", end: str = "to") -> pl.Expr:
    first, last = date.fromisoformat(query.get(start, "1900-01-01")), query.get(end, "9999-12-31")
    return pl.col(column).is_between(first, date.fromisoformat(last))


def of_securities(market: Market, rows: pl.DataFrame, **columns: Callable[[Security], str]) -> pl.DataFrame:
    """Adds text columns that depend on each row's security."""
    securities = [market.by_cusip[cusip] for cusip in rows["cusip"]]
    return rows.with_columns(pl.Series(name, map(get, securities), pl.String) for name, get in columns.items())


def filing_url(cik: int, accession: str) -> str:
    return f"https://www.sec.gov/Archives/edgar/data/{cik}/{accession}.txt"
