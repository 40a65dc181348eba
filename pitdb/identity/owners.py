"""Whose history a vendor filed under a symbol on a capture day."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from pitdb.contract.ordering import batches_of, continues
from pitdb.identity.evidence_runs import as_days
from pitdb.identity.issuers import Issuers
from pitdb.identity.linking import Pair
from pitdb.identity.model import Conflict, Joined, Prices, Security, Sighting, Tenure, outlasts
from pitdb.identity.names import kind_in_fifth_letter, kind_in_suffix
from pitdb.identity.rules import Reason, rule
from pitdb.identity.thresholds import EVIDENCE_RANKS, FOREVER, SIGHTING_LAG_DAYS, SLACK_DAYS
from pitdb.identity.timeline import Piece, free_pieces

_BATCH_ROWS = 500_000

_HOLDER_THEN = Reason(
    "holder_when_fetched", "It held the symbol on the day that the history was fetched, or asked for."
)
_LAST_HOLDER = Reason("last_holder", "It was the symbol's last known holder when the history was fetched.")
_NEXT_HOLDER = Reason(
    "next_holder", "It is the first holder to be seen after the history was fetched, and existed by then."
)
_ENDED_EARLY = Reason("holder_of_its_days", "The history ends long before it was fetched, and fits this holder's days.")
_SEEN_ON_ITS_DAYS = Reason("seen_on_its_days", "Of two possible holders, only this one was seen on the history's days.")
_BEFORE_THE_PAUSE = Reason("holder_before_the_pause", "It held the symbol until the history's long pause.")
_NOBODYS = Reason(
    "no_known_holder", "Nobody is known to have held the symbol, so the history is a security of its own."
)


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
    captured_on: int
    """The last download. It is later than `last_fetched_on` where the vendor was asked about an earlier day."""
    pauses: tuple[tuple[int, int], ...]
    """The days of the bars before and after each long pause."""
    first_bar: str | None


class Owner(NamedTuple):
    tenure: Tenure | None
    earlier_until: int | None = None
    earlier: Tenure | None = None
    """The holder whose rows the history begins with, up to that day."""


def histories_in(fetch_days: pl.LazyFrame, timelines: dict[str, list[Piece]]) -> list[History]:
    """Those with prices first. Years of daily updates leave many rows, so the symbols are taken in batches."""
    pieces = ((symbol, piece) for symbol, timeline in timelines.items() for piece in timeline)
    days = [(symbol, day) for symbol, piece in pieces for day in (piece.first, piece.last + 1)]
    edges = pl.DataFrame(days, schema={"symbol": pl.String, "era": pl.Int32}, orient="row").sort("era").lazy()
    sizes = fetch_days.group_by("symbol").len().collect(engine="streaming")
    histories = [
        History(*row, tuple(map(tuple, pauses)), first_bar)  # type: ignore[call-arg]
        for symbols in batches_of(sizes, "symbol", _BATCH_ROWS)
        for *row, pauses, first_bar in _runs(fetch_days.filter(_from_first_to_last(symbols)), edges).iter_rows()
    ]
    return sorted(histories, key=lambda history: not history.has_prices)


def _from_first_to_last(symbols: pl.Series) -> pl.Expr:
    return pl.col("symbol").is_between(pl.lit(symbols[0]), pl.lit(symbols[-1]))


def _runs(fetch_days: pl.LazyFrame, edges: pl.LazyFrame) -> pl.DataFrame:
    """The fields of each `History`, by symbol and day."""
    # Prices that stop well before their capture may be an earlier holder's, so they are judged apart.
    stopped = pl.when("has_prices", pl.col("last") < pl.col("fetched_on") - SLACK_DAYS).then("last")
    return (
        fetch_days.with_columns(fetched_on=as_days("symbol_date"))
        .sort("symbol", "fetched_on")
        .join_asof(edges, left_on="fetched_on", right_on="era", by="symbol", check_sortedness=False)
        .with_columns(run=(~continues(["symbol", "era"]) | stopped.ne_missing(stopped.shift())).cum_sum())
        .group_by("run", maintain_order=True)
        .agg(
            pl.first("symbol"),
            pl.min("fetched_on", "first_date"),
            pl.max("last_date", "captured_on"),
            pl.any("has_prices"),
            pl.col("first_bar").drop_nulls().first(),
            pl.col("pauses").drop_nulls().explode().drop_nulls().unique().sort(),
            last_fetched_on=pl.max("fetched_on"),
            first=pl.when("has_prices").then("first").min().fill_null(pl.min("first")),
            last=pl.when("has_prices").then("last").max().fill_null(pl.min("last")),
        )
        .with_columns(kind=pl.coalesce(kind_in_suffix(pl.col("symbol")), kind_in_fifth_letter(pl.col("symbol"))))
        .select(History._fields)
        .collect()
    )


@dataclass
class Owners:
    timelines: dict[str, list[Piece]]
    holders: dict[Tenure, Security]
    issuers: Issuers
    conflicts: list[Conflict]

    def assign(self, history: History) -> Owner:
        """Credits the prices to their owner. Those that nobody is known to own get a security of their own."""
        candidates, reason = self._candidates(history)
        if len(candidates) > 1 and len(seen := [one for one in candidates if _was_seen_in(one, history)]) == 1:
            candidates, reason = seen, _SEEN_ON_ITS_DAYS
        if len(candidates) > 1:
            problem = "a history under the symbol could be either's; import it with --captured, or link the symbol"
            self.conflicts.append(Conflict(history.symbol, history.first, history.last, problem, tuple(candidates)))
            return Owner(None)
        if not history.has_prices:
            return Owner(candidates[0] if candidates else None)
        owner, reason = (candidates[0], reason) if candidates else (self._newcomer(history), _NOBODYS)
        until, earlier = None, None
        if found := self._earlier_holder(history, owner):
            until, resumed, earlier = found
            problem = "a history under the symbol begins with an earlier holder's prices, which go to that holder"
            self.conflicts.append(Conflict(history.symbol, history.first, until, problem, (earlier, owner)))
            self._credit(earlier, history._replace(last=until), _BEFORE_THE_PAUSE)
            history = history._replace(first=resumed)
        self._credit(owner, history, reason)
        return Owner(owner, until, earlier)

    def _credit(self, owner: Tenure, history: History, reason: Reason) -> None:
        owner.last_price = max(owner.last_price, history.last)
        owner.links.append(Joined("history", reason, history.first, history.last))
        self.holders[owner].add_prices(Prices(history.first, history.last, history.captured_on))

    def _earlier_holder(self, history: History, owner: Tenure) -> tuple[int, int, Tenure] | None:
        """The last pause at which another security, and not yet the owner, held the symbol and soon gave it up."""
        pieces = self.timelines.get(history.symbol, [])
        for day, resumed in reversed([pause for pause in history.pauses if pause[0] < owner.first]):
            begun = [piece for piece in pieces if piece.first <= day + SLACK_DAYS]
            other = begun[-1].tenure if begun else None
            if other is None or self.holders[other] is self.holders[owner]:
                continue
            if other.last_firm - SIGHTING_LAG_DAYS <= day <= (self._gone_by(other) or day) + SIGHTING_LAG_DAYS:
                return day, resumed, other
        return None

    def _candidates(self, history: History) -> tuple[list[Tenure], Reason]:
        pieces = [piece for piece in self.timelines.get(history.symbol, ()) if piece.tenure]
        begun = [piece for piece in pieces if piece.first <= history.fetched_on]
        coming = [
            piece.tenure
            for piece in pieces[len(begun) :][:1]
            if piece.tenure and self._could_own(piece.tenure, history)
        ]
        if not begun or not (holder := begun[-1].tenure):
            return coming, _NEXT_HOLDER
        if history.has_prices and history.last < min(begun[-1].first, history.fetched_on - SLACK_DAYS):
            found = self._of_stopped_history(history, holder, begun)
            if len(found) == 1 and found[0] is not holder:
                problem = "a history under the symbol ends before its holder took it, so it goes to the one of its days"
                self.conflicts.append(
                    Conflict(history.symbol, history.first, history.last, problem, (found[0], holder))
                )
            return found, _ENDED_EARLY
        if history.fetched_on <= begun[-1].last:
            return [holder], _HOLDER_THEN
        if (gone := self._gone_by(holder)) is None or gone > history.fetched_on:
            return (
                (coming, _NEXT_HOLDER) if coming and history.first > holder.last else ([holder, *coming], _LAST_HOLDER)
            )
        has_moved = self.holders[holder].after(holder) is not None
        is_its_own = history.first <= gone and (history.last <= gone + SLACK_DAYS or not (coming or has_moved))
        return ([holder], _LAST_HOLDER) if is_its_own else (coming, _NEXT_HOLDER)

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
        tenure = Tenure(history.symbol).add([seen], [_NOBODYS])
        self.holders[tenure] = Security([tenure])
        pieces = self.timelines.setdefault(history.symbol, [])
        pieces += free_pieces(pieces, Piece(day, day, tenure))
        pieces.sort(key=attrgetter("first"))
        return tenure


def _was_seen_in(tenure: Tenure, history: History) -> bool:
    return history.has_prices and tenure.first <= history.last and tenure.last >= history.first


@rule("Asked about the old symbol's days, a vendor gave the very history that it gives for the new one.")
def same_history(owners: Mapping[History, Owner]) -> Iterator[Pair]:
    """Pairs across a rename. Two classes can share their early history too, but those trade side by side."""
    alike = defaultdict(list)
    for history, owner in owners.items():
        if history.first_bar and owner.tenure and not owner.earlier:
            alike[history.first_bar].append((history, owner.tenure))
    for group in (group for group in alike.values() if len(group) > 1):
        for (history, old), (_, new) in permutations(group, 2):
            followed = history.last_fetched_on < history.captured_on and history.last > old.last + SLACK_DAYS
            if followed and new.last > old.last and old.last_firm < new.first + SLACK_DAYS and outlasts(new, old):
                yield old, new
