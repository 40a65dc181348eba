"""A security's names over time."""

from pitdb.identity.issuers import Issuers, Link, Name
from pitdb.identity.model import Security
from pitdb.identity.thresholds import FOREVER

_NAME_SOURCES = (
    "submissions",
    "ticker_file",
    "directory",
    "vendor_listing",
    "vendor_delisting",
    "own_id",
    "cover_page",
)
"""The best source of a name first. The others cut names short, or let anyone type them."""


def names_of(security: Security, links: list[Link], issuers: Issuers) -> list[Name]:
    """The security's names in order. None starts before it was seen, or before the SEC dates it."""
    dated = []
    for link, following in zip(links, [*links[1:], Link(FOREVER, 0)][: len(links)], strict=True):
        own = issuers[link.cik].names
        dated += [name._replace(first=max(name.first, link.first)) for name in own if name.first < following.first]
    names: dict[int, Name] = {}
    last_key = None
    for name in sorted(dated + _seen_names(security, dated), key=lambda name: name.first):
        if name.key != last_key:
            names[name.first], last_key = name, name.key
    return list(names.values())


def _seen_names(security: Security, dated: list[Name]) -> list[Name]:
    """Names from the best source that has any, and from lesser ones for the days before that."""
    until = min((name.first for name in dated), default=FOREVER)
    since = max((name.first for name in dated), default=-FOREVER)
    named = [sighting for sighting in security.sightings if sighting.name]
    known = {name.key for name in dated}
    names: list[Name] = []
    for source in (*_NAME_SOURCES, None):
        takes_any = source is None and not names and not dated
        from_source = [sighting for sighting in named if takes_any or sighting.evidence == source]
        is_from_sec = source in ("submissions", "ticker_file")
        for sighting in from_source:
            if sighting.first < until or (is_from_sec and sighting.first > since and sighting.name_key not in known):
                names.append(Name(sighting.first, sighting.name or "", sighting.name_key))
        if source != "submissions":
            until = min([until, *(name.first for name in names)])
    return names
