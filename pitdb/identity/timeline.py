"""Shares a symbol's days out among its tenures, so that no day has two."""

from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

from pitdb.identity.model import Conflict, Tenure
from pitdb.identity.thresholds import EVIDENCE_RANKS, FIRM_RANK, FOREVER, IN_USE_RANK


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
    for rank in sorted({sighting.rank for tenure in tenures for sighting in tenure.sightings}):
        claims = [claim for tenure in tenures if (claim := _claim(tenure, rank, tenures, pieces))]
        if rank < EVIDENCE_RANKS["vendor_delisting"]:
            for dispute in _disputes(claims):
                if free := free_pieces(pieces, Piece(dispute.first, dispute.last, None)):
                    conflicts.append(dispute)
                    pieces += free
        for claim in sorted(claims, key=lambda claim: claim.first - claim.last):
            pieces += free_pieces(pieces, claim)
    return _coalesced(sorted(pieces, key=attrgetter("first")))


def free_pieces(taken: list[Piece], claim: Piece) -> list[Piece]:
    """What is left of the claim."""
    free, first = [], claim.first
    for piece in sorted(taken, key=attrgetter("first")):
        free.append(Piece(first, min(claim.last, piece.first - 1), claim.tenure))
        first = max(first, piece.last + 1)
    return [piece for piece in (*free, claim._replace(first=first)) if piece.first <= piece.last]


def _claim(tenure: Tenure, rank: int, rivals: list[Tenure], taken: list[Piece]) -> Piece | None:
    seen = [sighting for sighting in tenure.sightings if sighting.rank <= rank]
    if not seen or _is_hearsay(tenure, taken):
        return None
    first, last = min(sighting.first for sighting in seen), min(tenure.last, max(sighting.last for sighting in seen))
    if rank > FIRM_RANK:  # A list that is slow to drop a holder does not dispute the next one's days.
        since = max(first, tenure.last_firm)
        arrivals = (sighting.first for rival in rivals if rival is not tenure for sighting in rival.firm_sightings)
        last = min(last, min((day for day in arrivals if day > since), default=FOREVER + 1) - 1)
    return Piece(first, last, tenure)


def _is_hearsay(tenure: Tenure, taken: list[Piece]) -> bool:
    """One insider's form, or a stale list, does not take a symbol from a holder that is not known to be gone."""
    is_one_form = (
        tenure.first == tenure.last and tenure.sightings[0].evidence == "ownership_form" and tenure.rank == IN_USE_RANK
    )
    is_thin = is_one_form or tenure.rank == EVIDENCE_RANKS["stale_ticker_file"]
    holders = [piece.tenure for piece in taken if piece.tenure and piece.tenure is not tenure]
    return is_thin and any(holder.first <= tenure.first and not holder.ended_on for holder in holders)


def _disputes(claims: list[Piece]) -> list[Conflict]:
    problem = "evidence of equal rank gives the symbol two holders, so neither has it on these days"
    return [
        Conflict(one.tenure.symbol, first, last, problem, (one.tenure, other.tenure))
        for one, other in combinations(claims, 2)
        if one.tenure and other.tenure and (first := max(one.first, other.first)) <= (last := min(one.last, other.last))
    ]


def _coalesced(pieces: list[Piece]) -> list[Piece]:
    joined = pieces[:1]
    for piece in pieces[1:]:
        if piece.tenure is joined[-1].tenure:
            joined[-1] = joined[-1]._replace(last=piece.last)
        else:
            joined.append(piece)
    return joined
