"""The whole market comes in two large zips once a month, and between them from the companies that have filed."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from itertools import islice
from typing import TypeVar

import msgspec
import polars as pl

from pitdb.contract.dataset import Dataset
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import MONTHLY, Params, Scope

T = TypeVar("T")

_MEMBER = re.compile(r"CIK\d{10}(-submissions-\d+)?\.json")
_PLACEHOLDER = "placeholder.txt"
_MEMBERS_TRIED = 20
_SINCE_THE_LAST_ZIP = MONTHLY + timedelta(days=5)


def whole_market(scope: Scope) -> Iterable[Params]:
    return [{}] if scope.whole_market else []


def watched_or_behind(behind: Callable[[Scope, pl.LazyFrame], pl.LazyFrame]) -> Callable[[Scope], Iterable[Params]]:
    """The watchlist's companies; for the whole market, also those of the recent filings that `behind` picks."""

    def requests(scope: Scope) -> Iterable[Params]:
        ciks = list(scope.ciks)
        if scope.whole_market:
            recent = scope.table("filings").filter(pl.col("filing_date") >= scope.today - _SINCE_THE_LAST_ZIP)
            ciks += behind(scope, recent).select("cik").collect()["cik"].unique().sort().to_list()
        return ({"cik": f"{cik:010d}"} for cik in ciks)

    return requests


def zip_of(recognises: Callable[[Capture], bool]) -> Callable[[Capture], bool]:
    """Tells the SEC's own zip from a user's zip of mixed files."""

    def is_bulk(capture: Capture) -> bool:
        if not capture.is_zip or {*capture.zip.namelist()} - {*(names := _names(capture)), _PLACEHOLDER}:
            return False
        tried = (capture.member(name) for name in islice(names, _MEMBERS_TRIED))
        return any(map(recognises, tried))

    return is_bulk


class Members:
    """Decodes a zip's members one at a time. One that is not in the layout costs only its own rows."""

    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._unreadable: list[str] = []

    def decoded(self, decode: Callable[[Capture], T]) -> Iterator[T]:
        names = _names(self._capture)
        for name in names:
            try:
                # The SEC leaves an empty object for a filer that has nothing.
                if (member := self._capture.member(name)).body.strip() != b"{}":
                    yield decode(member)
            except (msgspec.MsgspecError, ValueError, pl.exceptions.PolarsError):
                self._unreadable.append(name)
        if len(self._unreadable) == len(names):
            raise UnreadableFile("the zip holds no company's file that can be read")

    def rejected(self, dataset: Dataset) -> tuple[Dataset, pl.DataFrame]:
        ciks = pl.DataFrame({"cik": self._unreadable}, schema={"cik": pl.String}).select(pl.col("cik").str.slice(3, 10))
        return dataset, ciks.with_columns(problem=pl.lit("the company's file in the zip is not in the expected layout"))


def _names(capture: Capture) -> list[str]:
    return sorted(name for name in capture.zip.namelist() if _MEMBER.fullmatch(name))
