"""Permanent ids. The ledger ties each to an anchor: one piece of evidence, which only a withdrawal removes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import NamedTuple

import polars as pl

from pitdb.identity.linking import Pair
from pitdb.identity.model import Security, Sighting, Tenure
from pitdb.identity.owners import History

ANCHORED_SYMBOL = pl.col("anchor").str.split_exact("|", 2).struct[1]
_EPOCH = date(1970, 1, 1)


class Anchor(NamedTuple):
    """Written `ticker_file|BRK.B|2021-02-07|1067983`. It holds nothing that identity's own rules decide."""

    evidence: str
    symbol: str
    day: int
    who: str

    @classmethod
    def of(cls, sighting: Sighting) -> "Anchor":
        symbol = sighting.symbol
        if sighting.evidence == "prices":
            return cls("prices", symbol, int(sighting.mark or 0), "")
        return cls(sighting.evidence, symbol, sighting.first, str(sighting.cik or sighting.mark or sighting.name or ""))

    @classmethod
    def read(cls, text: str) -> "Anchor":
        evidence, symbol, day, who = text.split("|", 3)
        return cls(evidence, symbol, (date.fromisoformat(day) - _EPOCH).days, who)

    def __str__(self) -> str:
        return f"{self.evidence}|{self.symbol}|{_EPOCH + timedelta(self.day)}|{self.who}"


class Ledger:
    """The ids that have been minted, and the tenure that holds each one's anchor now.

    It is given the lines of some families, and the `last_id` of the whole ledger.
    """

    def __init__(
        self, lines: pl.DataFrame, last_id: int, tenures: Iterable[Tenure], owners: Mapping[History, Tenure | None]
    ) -> None:
        self._last_id = last_id
        self._tenures: dict[str, list[Tenure]] = defaultdict(list)
        self._owners: dict[str, list[tuple[History, Tenure | None]]] = defaultdict(list)
        for tenure in tenures:
            self._tenures[_bare(tenure.symbol)].append(tenure)
        for history, owner in owners.items():
            self._owners[_bare(history.symbol)].append((history, owner))
        anchors = {number: Anchor.read(text) for number, text in lines.sort("security_id").iter_rows()}
        self.found = {number: self._find(anchor) for number, anchor in anchors.items()}
        for number in [number for number, tenure in self.found.items() if tenure is None]:
            if stand_in := self._stand_in(anchors[number]):
                del self.found[number]  # It goes last, so as to take no security from an id that has its anchor.
                self.found[number] = stand_in
        self.unclaimed = {number: anchors[number].day for number, tenure in self.found.items() if tenure is None}

    def twins(self, securities: Iterable[Security]) -> list[Pair]:
        """Pairs to merge: a new security whose every anchor leads to another rests on the same evidence."""
        known = set(self.found.values())
        new = (security for security in securities if known.isdisjoint(security.tenures) and not self._choose(security))
        pairs = ((self._find(Anchor.of(next(security.sightings))), security.tenures[0]) for security in new)
        return [(twin, tenure) for twin, tenure in pairs if twin]

    def assign_ids(
        self, securities: list[Security], holders: Mapping[Tenure, Security]
    ) -> tuple[list[tuple[int, int]], list[tuple[int, str]]]:
        """Gives each security its oldest id, or a new one. Returns the aliases and the new lines of the ledger."""
        aliases, minted = [], []
        for number, tenure in self.found.items():
            if tenure and holders[tenure].id:
                aliases.append((number, holders[tenure].id))
            elif tenure:
                holders[tenure].id = number
        new = [security for security in securities if not security.id]
        for number, security in enumerate(new, start=self._last_id + 1):
            anchor = self._choose(security)
            assert anchor, f"no evidence leads back to {security.tenures[0].symbol} alone"
            security.id = number
            minted.append((number, str(anchor)))
        return aliases, minted

    def _find(self, anchor: Anchor) -> Tenure | None:
        if anchor.evidence == "prices":
            owners = self._owners[_bare(anchor.symbol)]
            found = (owner for history, owner in owners if history.fetched_on <= anchor.day <= history.last_fetched_on)
            return next(found, None)
        tenures = self._tenures[_bare(anchor.symbol)]
        if len(tenures) == 1:
            return tenures[0]
        return min(tenures, key=lambda tenure: min(_mismatch(anchor, seen) for seen in tenure.sightings), default=None)

    def _stand_in(self, anchor: Anchor) -> Tenure | None:
        """Where an id's price file was withdrawn, the owner of the symbol's nearest one that has no id."""
        owners = self._owners[_bare(anchor.symbol)] if anchor.evidence == "prices" else []
        if any(history.fetched_on <= anchor.day <= history.last_fetched_on for history, _ in owners):
            return None
        nearest = sorted(owners, key=lambda pair: abs(pair[0].fetched_on - anchor.day))
        return next((owner for _, owner in nearest if owner and owner not in self.found.values()), None)

    def _choose(self, security: Security) -> Anchor | None:
        """The anchor that keeps the id if the security is ever split in two: by preference, its first CIK."""
        ranked = sorted(security.sightings, key=lambda seen: (seen.evidence == "correction", not seen.cik, seen.first))
        return next((anchor for anchor in map(Anchor.of, ranked) if self._find(anchor) in security.tenures), None)


def _bare(symbol: str) -> str:
    """Later evidence may give a symbol its dot back."""
    return symbol.replace(".", "")


def _mismatch(anchor: Anchor, sighting: Sighting) -> tuple[bool, bool, int, bool]:
    """The distance from an anchor's own evidence. The nearest stands in if a later parser no longer yields that."""
    other, days = Anchor.of(sighting), max(0, sighting.first - anchor.day, anchor.day - sighting.last)
    return other.who != anchor.who, other.evidence != anchor.evidence, days, other.symbol != anchor.symbol
