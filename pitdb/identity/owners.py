"""Whose history a vendor filed under a symbol on a capture day."""

from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from pitdb.datasets.prices import BARS
from pitdb.identity.issuers import Issuers
from pitdb.identity.model import FOR_GOOD, LAG, RANKED, SLACK, Conflict, Prices, Security, Sighting, Tenure
from pitdb.identity.names import kind_in_fifth_letter, kind_in_suffix
from pitdb.identity.sightings import as_days
from pitdb.identity.timeline import Piece, free_pieces


class History(NamedTuple):
    """The files fetched under a symbol on consecutive capture days between which the evidence says nothing new."""

    symbol: str
    fetched_on: int
    last_fetched_on: int
    has_prices: bool
    first: int
    last: int
    kind: str
    first_date: int
    last_date: int
    """With `first_date`, the days that all the files cover; `first` and `last` are those of the prices."""


def histories_in(histories: pl.LazyFrame, timelines: dict[str, list[Piece]]) -> list[History]:
    edges = pl.LazyFrame(
        [(symbol, day) for symbol, its in timelines.items() for each in its for day in (each.first, each.last + 1)],
        schema={"symbol": pl.String, "era": pl.Int32},
        orient="row",
    )
    first, last, is_prices = as_days("first_date"), as_days("last_date"), pl.col("dataset") == BARS.name
    by_day = histories.group_by("symbol", fetched_on=as_days("symbol_date")).agg(
        has_prices=is_prices.any(),
        first=pl.when(is_prices).then(first).min().fill_null(first.min()),
        last=pl.when(is_prices).then(last).max().fill_null(last.min()),
        first_date=first.min(),
        last_date=last.max(),
    )
    # Prices that stop well before their capture may be an earlier holder's, so they are judged apart.
    stopped = pl.when("has_prices", pl.col("last") < pl.col("fetched_on") - SLACK).then("last")
    return [
        History(*row)
        for row in by_day.sort("fetched_on")
        .join_asof(edges.sort("era"), left_on="fetched_on", right_on="era", by="symbol", check_sortedness=False)
        .sort("symbol", "fetched_on")
        .group_by(run=pl.struct("symbol", "era", stopped.alias("stopped")).rle_id())
        .agg(
            pl.first("symbol"),
            pl.min("fetched_on"),
            pl.min("first_date"),
            pl.max("last_date"),
            pl.any("has_prices"),
            last_fetched_on=pl.max("fetched_on"),
            first=pl.when("has_prices").then("first").min().fill_null(pl.min("first")),
            last=pl.when("has_prices").then("last").max().fill_null(pl.min("last")),
        )
        .with_columns(kind=pl.coalesce(kind_in_suffix(pl.col("symbol")), kind_in_fifth_letter(pl.col("symbol"))))
        .select(History._fields)
        .sort(~pl.col("has_prices"), "symbol", "fetched_on")
        .collect()
        .iter_rows()
    ]


@dataclass
class Owners:
    timelines: dict[str, list[Piece]]
    holders: dict[Tenure, Security]
    issuers: Issuers
    conflicts: list[Conflict]

    def assign(self, history: History) -> Tenure | None:
        """Credits the prices to their owner. Those that nobody is known to own get a security of their own."""
        candidates = self._candidates(history)
        if len(candidates) > 1:
            problem = "a history under the symbol could be either's; import it with --captured, or link the symbol"
            self.conflicts.append(Conflict(history.symbol, history.first, history.last, problem, tuple(candidates)))
            return None
        if not history.has_prices:
            return candidates[0] if candidates else None
        owner = candidates[0] if candidates else self._newcomer(history)
        owner.last_price = max(owner.last_price, history.last)
        self.holders[owner].add_prices(Prices(history.first, history.last, history.last_fetched_on))
        return owner

    def _candidates(self, history: History) -> list[Tenure]:
        pieces = [each for each in self.timelines.get(history.symbol, ()) if each.tenure]
        begun = [each for each in pieces if each.first <= history.fetched_on]
        coming = [
            each.tenure for each in pieces[len(begun) :][:1] if each.tenure and self._could_own(each.tenure, history)
        ]
        if not begun or not (holder := begun[-1].tenure):
            return coming
        if history.has_prices and history.last < min(begun[-1].first, history.fetched_on - SLACK):
            return self._of_stopped_history(history, holder, begun)
        if history.fetched_on <= begun[-1].last:
            return [holder]
        if (gone := self._gone_by(holder)) is None or gone > history.fetched_on:
            return coming if coming and history.first > holder.last else [holder, *coming]
        if history.first > gone:
            return coming
        has_moved = self.holders[holder].after(holder) is not None
        return [holder] if history.last <= gone + SLACK or not (coming or has_moved) else coming

    def _of_stopped_history(self, history: History, holder: Tenure, begun: list[Piece]) -> list[Tenure]:
        """It ends before the holder of its capture day took the symbol, as an old file imported today does."""
        others = [each.tenure for each in begun if each.tenure and each.tenure is not holder]
        then = [each for each in others if each.first <= history.last][-1:] or others[:1]
        if not then or self._born(then[0]) > history.first + LAG:
            return [holder] if self._born(holder) <= history.last else []
        had_another_symbol = self.holders[holder].tenures[0] is not holder
        ends_with_it = abs((self._gone_by(then[0]) or FOR_GOOD) - history.last) <= SLACK
        could_be_holders = had_another_symbol and self._born(holder) <= history.first + LAG and not ends_with_it
        return [*then, holder] if could_be_holders else then

    def _could_own(self, tenure: Tenure, history: History) -> bool:
        """Not if it did not exist yet, or was still trading under another symbol."""
        if tenure.rank == RANKED["prices"]:
            return True
        earlier = (each for each in self.holders[tenure].tenures if each.first < tenure.first)
        elsewhere = any(max(each.last_firm, each.last - LAG) >= history.fetched_on for each in earlier)
        return not elsewhere and self._born(tenure) <= history.last

    def _born(self, tenure: Tenure) -> int:
        """The day before which it cannot have traded, where one is known."""
        seen = list(self.holders[tenure].sightings)
        if listed := [each.listed_on for each in seen if each.listed_on]:
            return min(*listed, *(each.first for each in seen))
        return min((self.issuers[each.cik].first_filing for each in seen if each.cik), default=-FOR_GOOD)

    def _gone_by(self, tenure: Tenure) -> int | None:
        security = self.holders[tenure]
        if successor := security.after(tenure):
            return successor.first
        return (security.ending.day or security.ending.known_on) if security.ending else None

    def _newcomer(self, history: History) -> Tenure:
        day, kind = min(history.last, history.fetched_on), history.kind or "common"
        seen = Sighting(history.symbol, day, day, "prices", RANKED["prices"], mark=str(history.fetched_on), kind=kind)
        tenure = Tenure(history.symbol).add([seen])
        self.holders[tenure] = Security([tenure])
        pieces = self.timelines.setdefault(history.symbol, [])
        pieces += free_pieces(pieces, Piece(day, day, tenure))
        pieces.sort(key=attrgetter("first"))
        return tenure
