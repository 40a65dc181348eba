"""The two bulk zips: when the whole market needs one, and how its members are read."""

import errno
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple, TypeVar

import polars as pl

from pitdb.contract.dataset import Dataset
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Params, Scope

T = TypeVar("T")

_MEMBER = re.compile(r"CIK\d{10}(-submissions-\d+)?\.json")
_CIK_IN_NAME = slice(3, 13)
_PLACEHOLDER = "placeholder.txt"
_MEMBERS_TO_RECOGNISE = 20
_SETTLING_TIME = timedelta(days=7)
"""What a reply this long after a report lacks will never come: many reports have no XBRL."""
_LOOK_BACK_WITHOUT_A_ZIP = timedelta(days=30)


class Refresh(NamedTuple):
    """Fetches a zip once, and from then on the companies that are behind: the indexes list a report that is incomplete.

    The zip is fetched again only if that would cost more, or if the indexes begin after it and so cannot show the gap.
    """

    endpoint: str
    """The one that gives a company. The zip's has the same name with `_zip`."""
    incomplete: Callable[[Scope, pl.LazyFrame], pl.LazyFrame]
    """Picks among filings."""
    companies_worth_a_zip: int

    def zip_requests(self, scope: Scope) -> Iterable[Params]:
        if not scope.whole_market:
            return []
        fetched_on = self._zip_day(scope)
        is_enough = fetched_on and min(scope.since, scope.crawl_day) <= fetched_on and self._behind(scope) is not None
        return [] if is_enough else [{}]

    def company_requests(self, scope: Scope) -> Iterable[Params]:
        behind = self._behind(scope) if scope.whole_market else None
        return ({"cik": f"{cik:010d}"} for cik in (*scope.ciks, *(behind or ())))

    def _zip_day(self, scope: Scope) -> date | None:
        return max(scope.answered_on(f"{self.endpoint}_zip").values(), default=None)

    def _behind(self, scope: Scope) -> list[int] | None:
        """The CIKs to ask for, or None if the zip is cheaper."""
        zip_day = self._zip_day(scope)
        unsettled_from = (zip_day or scope.today - _LOOK_BACK_WITHOUT_A_ZIP) - _SETTLING_TIME
        reports = self.incomplete(scope, scope.table("filings").filter(pl.col("filing_date") > unsettled_from))
        newest = reports.group_by("cik").agg(pl.max("filing_date")).sort("cik").collect()
        asked_on = {
            int(url.rpartition("/")[2][_CIK_IN_NAME]): day for url, day in scope.answered_on(self.endpoint).items()
        }
        ciks = [cik for cik, filed in newest.iter_rows() if asked_on.get(cik, date.min) < filed + _SETTLING_TIME]
        return None if zip_day and len(ciks) > self.companies_worth_a_zip else ciks


def zip_of(recognises: Callable[[Capture], bool]) -> Callable[[Capture], bool]:
    """A test for the SEC's own zip, which a user's zip of mixed files fails."""

    def is_bulk(capture: Capture) -> bool:
        if not (
            capture.is_zip and all(_MEMBER.fullmatch(name) or name == _PLACEHOLDER for name in capture.zip.NameToInfo)
        ):
            return False
        tried = list(islice(filter(_MEMBER.fullmatch, capture.zip.NameToInfo), _MEMBERS_TO_RECOGNISE))
        return any(_decoded(capture, tried, recognises, {}))

    return is_bulk


class Members:
    """Decodes the capture's share of a zip's members, one at a time. A bad one costs only its own rows."""

    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._faults: dict[str, str] = {}

    def decoded(self, decode: Callable[[Capture], T]) -> Iterator[T]:
        names = sorted(filter(_MEMBER.fullmatch, self._capture.zip.NameToInfo))
        own = self._share_of(names)
        yield from (value for value in _decoded(self._capture, own, decode, self._faults) if value is not None)
        # Whether the zip fails as a whole must not depend on how it is divided.
        if len(self._faults) == len(own) and not any(True for _ in _decoded(self._capture, names, decode, {})):
            raise UnreadableFile("the zip holds no company's file that can be read")

    def rejected(self, dataset: Dataset) -> tuple[Dataset, pl.DataFrame]:
        """A row for the ingest log for each bad member."""
        rows = [(name[_CIK_IN_NAME], f"{name} in the zip cannot be read ({why})") for name, why in self._faults.items()]
        return dataset, pl.DataFrame(rows, {"cik": pl.String, "problem": pl.String}, orient="row")

    def _share_of(self, names: list[str]) -> list[str]:
        """Shares expand to about the same size. A filer's overflow pages stay with its main file."""
        number, shares = self._capture.share
        sizes = pl.Series([self._capture.zip.getinfo(name).file_size + 1 for name in names], dtype=pl.Int64)
        share, cik = (sizes.cum_sum() - sizes) * shares // (sizes.sum() or 1), pl.col("name").str.slice(3, 10)
        members = pl.DataFrame({"name": pl.Series(names, dtype=pl.String), "share": share})
        return members.filter(pl.first("share").over(cik) == number)["name"].to_list()


def _decoded(
    capture: Capture, names: list[str], decode: Callable[[Capture], T], faults: dict[str, str]
) -> Iterator[T | None]:
    """Each sound member's value, and None for the `{}` of a filer that has nothing. The others go into `faults`."""
    for name in names:
        try:
            member = capture.member(name)
            yield None if member.body.strip() == b"{}" else decode(member)
        except Exception as error:  # Bytes from outside can trip zipfile, zlib or a parser in any way.
            # A damaged offset makes a seek fail with EINVAL. Any other errno is the machine's fault.
            if isinstance(error, MemoryError) or getattr(error, "errno", None) not in (None, errno.EINVAL):
                raise
            faults[name] = str(error).partition("\n")[0][:200] or type(error).__name__
