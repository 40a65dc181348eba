"""A security's names, and which of an issuer's stocks is its main one."""

from collections import defaultdict
from collections.abc import Mapping

from pitdb.identity.issuers import Issuers, Link, Name
from pitdb.identity.model import FOR_GOOD, Security

_NAMERS = ("submissions", "ticker_file", "directory", "vendor_listing", "vendor_delisting", "own_id")
"""The best source of a name first. The others cut names short, or let anyone type them."""


def names_of(security: Security, links: list[Link], issuers: Issuers) -> list[Name]:
    """Each lasts until the next. A name is never assumed before it was seen, or before the SEC dates it."""
    dated = []
    for link, following in zip(links, [*links[1:], Link(FOR_GOOD, 0)][: len(links)], strict=True):
        own = issuers[link.cik].names
        dated += [each._replace(first=max(each.first, link.first)) for each in own if each.first < following.first]
    names: dict[int, Name] = {}
    last_key = None
    for each in sorted(dated + _seen_names(security, dated), key=lambda each: each.first):
        if each.key != last_key:
            names[each.first], last_key = each, each.key
    return list(names.values())


def _seen_names(security: Security, dated: list[Name]) -> list[Name]:
    """From the best source that has any, and from lesser ones for the days before that."""
    until = min((each.first for each in dated), default=FOR_GOOD)
    since = max((each.first for each in dated), default=-FOR_GOOD)
    named = [each for each in security.sightings if each.name]
    known = {each.key for each in dated}
    names: list[Name] = []
    for source in (*_NAMERS, None):
        its = [each for each in named if each.evidence == source or (source is None and not names and not dated)]
        is_from_sec = source in ("submissions", "ticker_file")
        for each in its:
            if each.first < until or (is_from_sec and each.first > since and each.name_key not in known):
                names.append(Name(each.first, each.name or "", each.name_key))
        if source != "submissions":
            until = min([until, *(each.first for each in names)])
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
            if all(_ends_before(each, security) or _ends_before(security, each) for each in own):
                own.append(security)
        chosen.update(own)
    return chosen


def _seniority(security: Security) -> tuple[int, int, float, int, str]:
    """The first to have prices, else the first seen on an exchange. Between equals, the one that the SEC put first."""
    seen = list(security.sightings)
    priced = [each.first for each in seen if each.evidence == "own_id"]
    priced += [security.prices.first] if security.prices else []
    listed = [each.first for each in seen if each.is_listing]
    ranked = sorted((each.first, not each.led_at_first) for each in seen if each.lead is not None)
    last_resort = -security.tenures[-1].last, security.tenures[0].symbol
    if priced or listed:
        return not priced, min(priced or listed), ranked[0][1] if ranked else 1, *last_resort
    lead = max((each.lead for each in seen if each.lead is not None), default=0)
    return 2, security.first_trade is None, -lead, *last_resort


def _ends_before(earlier: Security, later: Security) -> bool:
    if earlier.ending is None or later.first_trade is None:
        return False
    seen = [each.first for each in later.sightings if each.is_listing] or [later.tenures[0].first]
    began = min([*seen, later.prices.first] if later.prices else seen)
    return (earlier.ending.day or max(each.last_firm for each in earlier.tenures)) < began
