"""The series that are crawled, and what FRED does not say about them: the time of day at which they come out."""

from datetime import time
from typing import NamedTuple

from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture


class Release(NamedTuple):
    time: time
    """In New York. Where it varies, the later time."""
    series: tuple[str, ...]


RELEASES = {
    10: Release(time(8, 30), ("CPIAUCSL", "CPILFESL")),
    13: Release(time(9, 15), ("INDPRO",)),
    50: Release(time(8, 30), ("PAYEMS", "UNRATE")),
    53: Release(time(8, 30), ("GDP", "GDPC1")),
}
"""By FRED's number for the release."""

RELEASE_TIMES = {series: release.time for release in RELEASES.values() for series in release.series}

MARKET_RATES = ("BAA10Y", "BAMLH0A0HYM2", "BAMLC0A0CM", "DGS10", "DGS2", "DTB3")

IS_MARKET_RATE = r"^(DGS\d+(MO)?|DTB\d+(WK|YR)?|DFII\d+|D(AAA|BAA)|(AAA|BAA)10Y|T10Y(2Y|3M)|T\d+YIE|BAML[A-Z0-9]+)$"
"""Daily yields and spreads, crawled or not."""


def series_asked(capture: Capture) -> str:
    """The API's replies do not name their series."""
    if series := capture.params.get("series_id") or capture.params.get("symbol"):
        return series.upper()
    raise UnreadableFile("the file does not say which FRED series it holds; pass its id as --symbol")
