"""Daily short volume: one file for each reporting facility, and one that adds up those for listed stocks."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

import polars as pl

from pitdb.clock import calendar
from pitdb.datasets.short_selling import FACILITY_SHORT_SALES, SHORT_SALES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.compact_dates import iso_dates
from pitdb.sources.crawling import Crawl, History, Params, Scope, while_recent
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.finra.provider import FINRA
from pitdb.symbols import canonical

_FIRST_CONSOLIDATED_FILE = date(2018, 8, 1)
_LISTED, _UNLISTED = "CNMS", "FORF"
_FACILITY_OF_MARKET = {"Q": "FNSQ", "B": "FNQC", "N": "FNYX", "D": "FNRA", "O": _UNLISTED}
_FIELDS = {"ShortVolume": "short_volume", "ShortExemptVolume": "short_exempt_volume", "TotalVolume": "total_volume"}


def _past_sessions(scope: Scope) -> Iterable[Params]:
    first, last = max(scope.since, _FIRST_CONSOLIDATED_FILE), scope.today - timedelta(days=1)
    days = calendar.sessions().filter(pl.col("date").is_between(first, last))["date"].reverse()
    facilities = (_LISTED, _UNLISTED) if scope.whole_market else (_LISTED,)
    return ({"facility": facility, "day": f"{day:%Y%m%d}"} for day in days for facility in facilities)


@endpoint(
    FINRA,
    "https://cdn.finra.org/equity/regsho/daily/{facility}shvol{day}.txt",
    yields=(SHORT_SALES, FACILITY_SHORT_SALES),
    recognises=lambda capture: capture.head.startswith(b"Date|Symbol|ShortVolume|"),
    crawl=Crawl(
        _past_sessions,
        refresh=None,
        priority=70,
        cut_by_since=History("short volume", _FIRST_CONSOLIDATED_FILE),
        may_be_absent=while_recent(lambda params: date.fromisoformat(params["day"]), 4),
    ),
)
def short_volume(capture: Capture) -> Parsed:
    rows = _counted_rows(capture)
    if rows.is_empty():
        return
    facility = _facility(capture, rows["Market"])
    rows = rows.rename(_FIELDS, strict=False).with_columns(
        symbol=canonical(pl.col("Symbol")), date=iso_dates(pl.col("Date")), facility=pl.lit(facility)
    )
    yield SHORT_SALES if facility in (_LISTED, _UNLISTED) else FACILITY_SHORT_SALES, rows


def _counted_rows(capture: Capture) -> pl.DataFrame:
    """The rows, checked against the count on the last line. A file that is cut inside a date ends in digits too."""
    table, _, trailer = capture.body.rstrip().rpartition(b"\n")
    if not trailer.isdigit():
        raise UnreadableFile("it is cut short: the row count at its end is missing")
    rows = pl.read_csv(table + b"\n", separator="|", quote_char=None, infer_schema=False)
    if rows.height != int(trailer):
        raise UnreadableFile(f"it has {rows.height:,} rows, but its last line counts {int(trailer):,}")
    return rows


def _facility(capture: Capture, markets: pl.Series) -> str:
    """The facility, by the rows, since a file can be renamed. Only a CNMS file of one market needs its name."""
    if markets.n_unique() > 1 or "," in markets[0]:
        return _LISTED
    if capture.params.get("facility") == _LISTED or re.match(f"{_LISTED}shvol", capture.name):
        return _LISTED
    return _FACILITY_OF_MARKET.get(markets[0], str(markets[0]))
