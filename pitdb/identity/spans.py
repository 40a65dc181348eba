"""Stretches the days on which a symbol was seen into the span for which it was held."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pitdb.identity.model import Security, Tenure
from pitdb.identity.thresholds import DATED_LISTS, FOREVER, SLACK_DAYS
from pitdb.identity.timeline import Piece


class Span(NamedTuple):
    security: Security
    symbol: str
    exchange: str | None
    evidence: str
    is_inferred: bool
    first: int
    last: int | None
    end_known_from: int | None
    """The first day that began with the end known."""
    first_seen: int
    last_seen: int


def spans_of(pieces: list[Piece], holders: Mapping[Tenure, Security]) -> list[Span]:
    spans: list[Span] = []
    for span in _stretched(pieces, holders):
        if spans and spans[-1].security is span.security and spans[-1].last == span.first - 1:
            spans[-1] = spans[-1]._replace(last=span.last, end_known_from=span.end_known_from, last_seen=span.last_seen)
        else:
            spans.append(span)
    return spans


def _stretched(pieces: list[Piece], holders: Mapping[Tenure, Security]) -> Iterator[Span]:
    taken_until = -FOREVER
    for at, piece in enumerate(pieces):
        if (tenure := piece.tenure) is None:
            taken_until = piece.last
            continue
        security = holders[tenure]
        first = _start(piece, tenure, security, taken_until)
        last, known = _end(piece, tenure, security, pieces[at + 1].first if at + 1 < len(pieces) else FOREVER + 1)
        taken_until = FOREVER if last is None else last
        venues = sorted((seen.first, seen.rank, seen.exchange) for seen in tenure.sightings if seen.exchange)
        evidence = min((sighting.rank, sighting.evidence) for sighting in tenure.sightings)[1]
        exchange = venues[0][2] if venues else None
        yield Span(
            security,
            tenure.symbol,
            exchange,
            evidence,
            first < piece.first,
            first,
            last,
            known,
            piece.first,
            piece.last,
        )


def _start(piece: Piece, tenure: Tenure, security: Security, taken_until: int) -> int:
    """The first day. The earliest symbol reaches back to the first price or a dated listing, if free since."""
    if security.tenures[0] is not tenure:
        return min(max(piece.first, _taken_up(tenure, security)), piece.last)
    days = [
        seen.listed_on
        for seen in tenure.sightings
        if seen.evidence in ("vendor_delisting", *DATED_LISTS) and seen.listed_on
    ]
    days += [security.prices.first] if security.prices else []
    return min([piece.first, *(day for day in days if day > taken_until)])


def _taken_up(tenure: Tenure, security: Security) -> int:
    """The first day of a later symbol. A filer may name its reports after it while the old one still trades."""
    seen = min((seen.first for seen in tenure.sightings if seen.evidence != "document_name"), default=FOREVER)
    given_up = (other.last_firm + 1 for other in security.tenures if security.after(other) is tenure)
    return min(seen, max(given_up, default=-FOREVER))


def _end(piece: Piece, tenure: Tenure, security: Security, next_holder: int) -> tuple[int | None, int | None]:
    """The last day, and when that was known. Between two holders a symbol is nobody's: the handover is undated."""
    surely = min(piece.last, max(piece.first, tenure.last_firm))
    last_seen = max(piece.last, min(tenure.last_price, next_holder - 1))
    successor, ending = security.after(tenure), security.ending
    if successor and successor.first > tenure.first and (successor.first <= next_holder):
        last = max(surely, successor.first - 1)
        return last, last + 1
    if ending and max(surely, tenure.last_price) <= ending.known_on + SLACK_DAYS and tenure.first <= ending.known_on:
        last = min(max(surely, ending.day or last_seen), next_holder - 1)
        return last, max(last, min(ending.known_on, next_holder - 1)) + 1
    if next_holder <= FOREVER:
        return last_seen, next_holder
    corrections = (sighting for sighting in tenure.sightings if sighting.evidence == "correction")
    if successor or any(correction.last == piece.last < FOREVER for correction in corrections):
        return last_seen, last_seen + 1
    return None, None
