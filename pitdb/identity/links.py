"""Every link that the security master made, with its rule and its evidence."""

from collections.abc import Iterable, Iterator

from pitdb.identity.model import Security, Tenure
from pitdb.identity.rules import Reason
from pitdb.identity.spans import Span

Row = tuple[object, ...]

_REACHES_BACK = Reason(
    "earliest_symbol_reaches_back",
    "A security's earliest symbol reaches back to its first price or listing day, as nobody else is known to hold it.",
)


def link_rows(securities: Iterable[Security], spans: Iterable[Span]) -> Iterator[Row]:
    """Rows of `identity_links`."""
    for security in securities:
        for tenure in security.tenures:
            yield from _of_a_tenure(security.id, tenure)
    for span in spans:
        if span.is_inferred:
            days = span.first, span.first_seen - 1
            yield span.security.id, span.symbol, *days, "inference", *_REACHES_BACK, None, None, None, None, None


def _of_a_tenure(security_id: int, tenure: Tenure) -> Iterator[Row]:
    for seen, reason in zip(tenure.sightings, tenure.reasons, strict=True):
        mark = None if seen.evidence == "prices" else seen.mark
        said = seen.evidence, seen.cik, seen.name, mark, None
        yield security_id, seen.symbol, seen.first, seen.last, "sighting", *reason, *said
    for kind, reason, first, last, other_symbol in tenure.links:
        yield security_id, tenure.symbol, first, last, kind, *reason, None, None, None, None, other_symbol
