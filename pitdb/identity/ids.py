"""Permanent ids. The ledger ties each to an anchor: one piece of evidence, which later evidence never removes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from pitdb.identity.linking import Pair
from pitdb.identity.model import RANKED, Security, Sighting, Tenure
from pitdb.identity.owners import History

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


class Anchors:
    """Finds the tenure that holds an anchor's evidence now."""

    def __init__(self, tenures: Iterable[Tenure], owners: Mapping[History, Tenure | None]) -> None:
        self._tenures: dict[str, list[Tenure]] = defaultdict(list)
        self._owners: dict[str, list[tuple[History, Tenure | None]]] = defaultdict(list)
        for tenure in tenures:
            self._tenures[tenure.symbol.replace(".", "")].append(tenure)
        for history, owner in owners.items():
            self._owners[history.symbol.replace(".", "")].append((history, owner))

    def find(self, anchor: Anchor) -> Tenure | None:
        if anchor.evidence == "prices":
            owners = self._owners[anchor.symbol.replace(".", "")]
            return next(
                (owner for each, owner in owners if each.fetched_on <= anchor.day <= each.last_fetched_on), None
            )
        tenures = self._tenures[anchor.symbol.replace(".", "")]
        if len(tenures) == 1:
            return tenures[0]
        return min(tenures, key=lambda each: min(_mismatch(anchor, its) for its in each.sightings), default=None)

    def twins(self, securities: Iterable[Security]) -> Iterator[Pair]:
        """A security whose every anchor leads to another rests on the same evidence, and so is the same."""
        for security in securities:
            if self.choose(security) is None and (twin := self.find(Anchor.of(next(security.sightings)))):
                yield twin, security.tenures[0]

    def choose(self, security: Security) -> Anchor | None:
        """If the security is ever split in two, its id stays with this: by preference, a link to its first issuer."""
        seen = sorted(
            security.sightings, key=lambda each: (not each.cik, each.rank == RANKED["correction"], each.first)
        )
        return next((anchor for anchor in map(Anchor.of, seen) if self.find(anchor) in security.tenures), None)


def _mismatch(anchor: Anchor, sighting: Sighting) -> tuple[bool, bool, int, bool]:
    """Nought for the evidence itself. The nearest stands in if a later parser no longer yields it."""
    its, days = Anchor.of(sighting), max(0, sighting.first - anchor.day, anchor.day - sighting.last)
    return its.who != anchor.who, its.evidence != anchor.evidence, days, its.symbol != anchor.symbol


def assign_ids(
    securities: list[Security], found: Mapping[int, Tenure | None], anchors: Anchors, holders: Mapping[Tenure, Security]
) -> tuple[list[tuple[int, int]], list[tuple[int, str]]]:
    """Gives each security its oldest id, or a new one. Returns the aliases and the new lines of the ledger."""
    aliases, minted = [], []
    for number, tenure in sorted(found.items(), key=lambda each: each[0]):
        if tenure and holders[tenure].id:
            aliases.append((number, holders[tenure].id))
        elif tenure:
            holders[tenure].id = number
    next_id = max(found, default=0) + 1
    for security in securities:
        if not security.id and (anchor := anchors.choose(security)):
            security.id, next_id = next_id, next_id + 1
            minted.append((security.id, str(anchor)))
    return aliases, minted
