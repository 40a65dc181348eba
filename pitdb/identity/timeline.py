"""Shares a symbol's days out among its tenures, so that no day has two."""

from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

from pitdb.identity.model import FIRM, FOR_GOOD, LASTING, RANKED, Conflict, Tenure


class Piece(NamedTuple):
    first: int
    last: int
    tenure: Tenure | None
    """None for days that are in dispute."""


def timeline_of(tenures: list[Tenure], conflicts: list[Conflict]) -> list[Piece]:
    """The days on which each was seen, or between its sightings. Better evidence chooses first."""
    if len(tenures) == 1:
        return [Piece(tenures[0].first, tenures[0].last, tenures[0])]
    pieces: list[Piece] = []
    for rank in sorted({each.rank for tenure in tenures for each in tenure.sightings}):
        claims = [claim for tenure in tenures if (claim := _claim(tenure, rank, tenures, pieces))]
        if rank < RANKED["vendor_delisting"]:
            for dispute in _disputes(claims):
                if free := free_pieces(pieces, Piece(dispute.first, dispute.last, None)):
                    conflicts.append(dispute)
                    pieces += free
        for claim in sorted(claims, key=lambda each: each.first - each.last):
            pieces += free_pieces(pieces, claim)
    return _coalesced(sorted(pieces, key=attrgetter("first")))


def free_pieces(taken: list[Piece], claim: Piece) -> list[Piece]:
    """What is left of the claim."""
    free, first = [], claim.first
    for each in sorted(taken, key=attrgetter("first")):
        free.append(Piece(first, min(claim.last, each.first - 1), claim.tenure))
        first = max(first, each.last + 1)
    return [each for each in (*free, claim._replace(first=first)) if each.first <= each.last]


def _claim(tenure: Tenure, rank: int, rivals: list[Tenure], taken: list[Piece]) -> Piece | None:
    seen = [each for each in tenure.sightings if each.rank <= rank]
    if not seen or _is_hearsay(tenure, taken):
        return None
    first, last = min(each.first for each in seen), min(tenure.last, max(each.last for each in seen))
    if rank > FIRM:  # A list that is slow to drop a holder does not dispute the next one's days.
        since = max(first, tenure.last_firm)
        arrivals = (
            each.first for rival in rivals if rival is not tenure for each in rival.sightings if each.rank <= FIRM
        )
        last = min(last, min((day for day in arrivals if day > since), default=FOR_GOOD + 1) - 1)
    return Piece(first, last, tenure)


def _is_hearsay(tenure: Tenure, taken: list[Piece]) -> bool:
    """One insider's form, or a stale list, does not take a symbol from a holder that is not known to be gone."""
    is_thin = tenure.rank == RANKED["stale_ticker_file"] or (tenure.rank == LASTING and tenure.first == tenure.last)
    holders = [each.tenure for each in taken if each.tenure and each.tenure is not tenure]
    return is_thin and any(each.first <= tenure.first and not each.ended_on for each in holders)


def _disputes(claims: list[Piece]) -> list[Conflict]:
    problem = "evidence of equal rank gives the symbol two holders, so neither has it on these days"
    return [
        Conflict(one.tenure.symbol, first, last, problem, (one.tenure, other.tenure))
        for one, other in combinations(claims, 2)
        if one.tenure and other.tenure and (first := max(one.first, other.first)) <= (last := min(one.last, other.last))
    ]


def _coalesced(pieces: list[Piece]) -> list[Piece]:
    joined = pieces[:1]
    for each in pieces[1:]:
        if each.tenure is joined[-1].tenure:
            joined[-1] = joined[-1]._replace(last=each.last)
        else:
            joined.append(each)
    return joined
