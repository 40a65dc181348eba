"""Sorts each symbol's sightings by who held it."""

from collections import defaultdict
from collections.abc import Container, Mapping
from itertools import groupby
from operator import attrgetter

from pitdb.identity.continuity_rules import continuation
from pitdb.identity.holder_rules import holder_of
from pitdb.identity.model import Joined, Sighting, Tenure
from pitdb.identity.rules import Reason
from pitdb.identity.thresholds import DATED_LISTS, IN_USE_RANK

_FIRST_SIGHTING = Reason("first_sighting", "No holder of the symbol fits it, so it begins one.")
_LAST_TO_JOIN = ("symbol_change", "vendor_listing", "stale_ticker_file")
_WEAK_IN_ORDER = {**dict.fromkeys(DATED_LISTS, 0), "daily_bar": 1, "document_name": 2}


class Tenures:
    """Each symbol's tenures, the earliest first.

    Weak evidence has no name or no sure symbol. It waits until the securities are made out, so that it can lengthen
    a span or add a security, but never part or join two.
    """

    def __init__(self, sightings: list[Sighting], former_names: Mapping[int, set[str]]) -> None:
        self._uses: dict[int | str, list[Sighting]] = defaultdict(list)
        self._names = defaultdict(set, {cik: set(keys) for cik, keys in former_names.items()})
        self._weak = [sighting for sighting in sightings if sighting.evidence in _WEAK_IN_ORDER]
        strong = [sighting for sighting in sightings if sighting.evidence not in _WEAK_IN_ORDER]
        for sighting in strong:
            if sighting.cik and sighting.name_key:
                self._names[sighting.cik].add(sighting.name_key)
            if sighting.rank <= IN_USE_RANK and sighting.kind == "common" and (who := sighting.cik or sighting.mark):
                self._uses[who].append(sighting)
        self.by_symbol = {
            symbol: self._joined(self._with([], sorted(of_symbol, key=_precedence)))
            for symbol, of_symbol in groupby(strong, attrgetter("symbol"))
        }

    def add_weak_evidence(self) -> list[Tenure]:
        """Returns the tenures that rest on it alone."""
        new: list[Tenure] = []
        for symbol, of_symbol in groupby(self._weak, attrgetter("symbol")):
            settled = self.by_symbol.get(symbol, [])
            ordered = sorted(of_symbol, key=lambda sighting: _WEAK_IN_ORDER[sighting.evidence])
            if tenures := self._joined(self._with(settled, ordered), settled):
                self.by_symbol[symbol] = tenures
                new += (tenure for tenure in tenures if tenure not in settled)
        return new

    def _with(self, tenures: list[Tenure], sightings: list[Sighting]) -> list[Tenure]:
        tenures = list(tenures)
        for sighting in sightings:
            names = self._names[sighting.cik] if sighting.cik else set()
            if sighting.evidence == "document_name":
                # Alone it proves nothing: filing agents put their own letters there.
                if not (found := holder_of(sighting._replace(name_key=min(names, default="")), tenures)):
                    continue
            elif not (found := holder_of(sighting, tenures)):
                found = Tenure(sighting.symbol), _FIRST_SIGHTING
                tenures.append(found[0])
            found[0].add([sighting], [found[1]]).name_keys.update(names)
        return sorted(tenures, key=attrgetter("first"))

    def _joined(self, tenures: list[Tenure], settled: Container[Tenure] = ()) -> list[Tenure]:
        """Makes one tenure of those that differ only by a new name, or by a new CIK for the same business."""
        kept: list[Tenure] = []
        for tenure in tenures:
            for at, earlier in reversed(list(enumerate(kept))):
                are_settled = earlier in settled and tenure in settled
                if not are_settled and (reason := continuation(earlier, tenure, self._uses)):
                    kept[at], gone = (tenure, earlier) if tenure in settled else (earlier, tenure)
                    kept[at].links += [*gone.links, Joined("holder", reason, gone.first, gone.last)]
                    kept[at].add(gone.sightings, gone.reasons).name_keys.update(gone.name_keys)
                    break
            else:
                kept.append(tenure)
        return kept


def _precedence(sighting: Sighting) -> int:
    """A sort key: what says most about its holder goes first, so that the rest finds a tenure to join."""
    if sighting.evidence in _LAST_TO_JOIN:
        return 3 + sighting.rank
    return 0 if sighting.cik else 1 if sighting.evidence == "vendor_delisting" else 2
