"""Stooq's bulk zip of US stocks and ETFs, whose prices are adjusted for dividends too."""

import re

import polars as pl

from pitdb.datasets.prices import BARS
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.files.prices import price_table
from pitdb.sources.files.provider import FILES

_MEMBER = re.compile(r"data/daily/us/.+\.us\.txt")


def _members(capture: Capture) -> list[str]:
    """The histories. Some members are empty."""
    return [
        member.filename for member in capture.zip.infolist() if _MEMBER.fullmatch(member.filename) and member.file_size
    ]


@endpoint(
    FILES,
    yields=price_table.yields,
    recognises=lambda capture: capture.is_zip and bool(_members(capture)),
    symbols_of="capture_day",
    divisible=True,
)
def stooq_zip(capture: Capture) -> Parsed:
    share, shares = capture.share
    for name in _members(capture)[share::shares]:
        member = capture.member(name)
        try:
            yield from list(price_table.parse(member))
        except UnreadableFile as error:
            yield (
                BARS,
                pl.DataFrame({"symbol": [member.name], "problem": f"its member of the zip is unreadable: {error}"}),
            )
