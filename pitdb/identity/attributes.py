"""A security's names, and which of an issuer's stocks is its main one."""

from collections import defaultdict
from collections.abc import Mapping

from pitdb.identity.issuers import Issuers, Link, Name
from pitdb.identity.model import Security
from pitdb.identity.thresholds import FOREVER

_NAME_SOURCES = ("submissions", "ticker_file", "directory", "vendor_listing", "vendor_delisting", "own_id")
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


def primaries(securities: list[Security], links: Mapping[Security, list[Link]]) -> set[Security]:
    """One common stock for each issuer at a time. A class listed later never displaces one that was trading."""
    chosen: set[Security] = set()
    by_issuer: dict[int, list[Security]] = defaultdict(list)
    for security in securities:
        if security.kind == "common":
            by_issuer[links[security][-1].cik if links[security] else -security.id].append(security)
    for stocks in by_issuer.values():
        own: list[Security] = []
        for security in sorted(stocks, key=_seniority) if len(stocks) > 1 else stocks:
            if all(_ends_before(earlier, security) or _ends_before(security, earlier) for earlier in own):
                own.append(security)
        chosen.update(own)
    return chosen


def _seniority(security: Security) -> tuple[int, int, float, int, str]:
    """A sort key: the first with prices, else the first seen on an exchange; between equals, the SEC's first."""
    seen = list(security.sightings)
    priced = [sighting.first for sighting in seen if sighting.evidence == "own_id"]
    priced += [security.prices.first] if security.prices else []
    listed = [sighting.first for sighting in seen if sighting.is_listing]
    ranked = sorted((sighting.first, not sighting.led_at_first) for sighting in seen if sighting.lead is not None)
    last_resort = -security.tenures[-1].last, security.tenures[0].symbol
    if priced or listed:
        return not priced, min(priced or listed), ranked[0][1] if ranked else 1, *last_resort
    lead = max((sighting.lead for sighting in seen if sighting.lead is not None), default=0)
    return 2, security.first_trade is None, -lead, *last_resort


def _ends_before(earlier: Security, later: Security) -> bool:
    if earlier.ending is None or later.first_trade is None:
        return False
    seen = [sighting.first for sighting in later.sightings if sighting.is_listing] or [later.tenures[0].first]
    began = min([*seen, later.prices.first] if later.prices else seen)
    return (earlier.ending.day or max(tenure.last_firm for tenure in earlier.tenures)) < began
