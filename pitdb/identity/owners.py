"""Whose history a vendor filed under a symbol on a capture day."""

from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from pitdb.datasets.prices import BARS
from pitdb.identity.evidence_runs import as_days
from pitdb.identity.issuers import Issuers
from pitdb.identity.model import Conflict, Prices, Security, Sighting, Tenure
from pitdb.identity.names import kind_in_fifth_letter, kind_in_suffix
from pitdb.identity.thresholds import EVIDENCE_RANKS, FOREVER, SIGHTING_LAG_DAYS, SLACK_DAYS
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
    pieces = ((symbol, piece) for symbol, timeline in timelines.items() for piece in timeline)
    days = [(symbol, day) for symbol, piece in pieces for day in (piece.first, piece.last + 1)]
    edges = pl.LazyFrame(days, schema={"symbol": pl.String, "era": pl.Int32}, orient="row")
    first, last, is_prices = as_days("first_date"), as_days("last_date"), pl.col("dataset") == BARS.name
    by_day = histories.group_by("symbol", fetched_on=as_days("symbol_date")).agg(
        has_prices=is_prices.any(),
        first=pl.when(is_prices).then(first).min().fill_null(first.min()),
        last=pl.when(is_prices).then(last).max().fill_null(last.min()),
        first_date=first.min(),
        last_date=last.max(),
    )
    # Prices that stop well before their capture may be an earlier holder's, so they are judged apart.
    stopped = pl.when("has_prices", pl.col("last") < pl.col("fetched_on") - SLACK_DAYS).then("last")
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
        pieces = [piece for piece in self.timelines.get(history.symbol, ()) if piece.tenure]
        begun = [piece for piece in pieces if piece.first <= history.fetched_on]
        coming = [
            piece.tenure
            for piece in pieces[len(begun) :][:1]
            if piece.tenure and self._could_own(piece.tenure, history)
        ]
        if not begun or not (holder := begun[-1].tenure):
            return coming
        if history.has_prices and history.last < min(begun[-1].first, history.fetched_on - SLACK_DAYS):
            return self._of_stopped_history(history, holder, begun)
        if history.fetched_on <= begun[-1].last:
            return [holder]
        if (gone := self._gone_by(holder)) is None or gone > history.fetched_on:
            return coming if coming and history.first > holder.last else [holder, *coming]
        if history.first > gone:
            return coming
        has_moved = self.holders[holder].after(holder) is not None
        return [holder] if history.last <= gone + SLACK_DAYS or not (coming or has_moved) else coming

    def _of_stopped_history(self, history: History, holder: Tenure, begun: list[Piece]) -> list[Tenure]:
        """Who may own a history that ends before the holder took the symbol, as an old file imported today does."""
        others = [piece.tenure for piece in begun if piece.tenure and piece.tenure is not holder]
        then = [tenure for tenure in others if tenure.first <= history.last][-1:] or others[:1]
        if not then or self._born(then[0]) > history.first + SIGHTING_LAG_DAYS:
            return [holder] if self._born(holder) <= history.last else []
        had_another_symbol = self.holders[holder].tenures[0] is not holder
        ends_with_it = abs((self._gone_by(then[0]) or FOREVER) - history.last) <= SLACK_DAYS
        is_old_enough = self._born(holder) <= history.first + SIGHTING_LAG_DAYS
        return [*then, holder] if had_another_symbol and is_old_enough and not ends_with_it else then

    def _could_own(self, tenure: Tenure, history: History) -> bool:
        """Whether it existed by then, and was no longer trading under another symbol."""
        if tenure.rank == EVIDENCE_RANKS["prices"]:
            return True
        earlier = (other for other in self.holders[tenure].tenures if other.first < tenure.first)
        elsewhere = any(max(other.last_firm, other.last - SIGHTING_LAG_DAYS) >= history.fetched_on for other in earlier)
        return not elsewhere and self._born(tenure) <= history.last

    def _born(self, tenure: Tenure) -> int:
        """The day before which it cannot have traded, where one is known."""
        seen = list(self.holders[tenure].sightings)
        if listed := [sighting.listed_on for sighting in seen if sighting.listed_on]:
            return min(*listed, *(sighting.first for sighting in seen))
        return min((self.issuers[sighting.cik].first_filing for sighting in seen if sighting.cik), default=-FOREVER)

    def _gone_by(self, tenure: Tenure) -> int | None:
        security = self.holders[tenure]
        if successor := security.after(tenure):
            return successor.first
        return (security.ending.day or security.ending.known_on) if security.ending else None

    def _newcomer(self, history: History) -> Tenure:
        day, kind, rank = min(history.last, history.fetched_on), history.kind or "common", EVIDENCE_RANKS["prices"]
        seen = Sighting(history.symbol, day, day, "prices", rank, mark=str(history.fetched_on), kind=kind)
        tenure = Tenure(history.symbol).add([seen])
        self.holders[tenure] = Security([tenure])
        pieces = self.timelines.setdefault(history.symbol, [])
        pieces += free_pieces(pieces, Piece(day, day, tenure))
        pieces.sort(key=attrgetter("first"))
        return tenure
