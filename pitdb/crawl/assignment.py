"""Which provider is asked for the whole market. For each kind of data that is one; the others get the watchlist."""

from collections.abc import Iterable

from pitdb.crawl.access import Access
from pitdb.crawl.request import crawl_of
from pitdb.datasets.analysts import ESTIMATES, RATINGS
from pitdb.datasets.earnings import VENDOR_REPORTS
from pitdb.datasets.prices import ACTIONS, BARS
from pitdb.datasets.profiles import PROFILES
from pitdb.datasets.vendor_statements import LINE_ITEMS
from pitdb.sources.endpoint import Endpoint

_PRICE_VENDORS = ("tiingo", "alphavantage", "fmp", "alpaca", "massive", "finnhub")
_BEST_FIRST = {
    BARS: _PRICE_VENDORS,
    ACTIONS: _PRICE_VENDORS,
    VENDOR_REPORTS: ("alphavantage", "fmp", "finnhub"),
    **dict.fromkeys((ESTIMATES, RATINGS, LINE_ITEMS, PROFILES), ("fmp", "alphavantage", "finnhub")),
}


def endpoints_for_the_market(accesses: Iterable[Access]) -> set[Endpoint]:
    """The enabled endpoints that may be asked about every stock.

    One that answers in bulk has no rival among those that go stock by stock: it is cheap, and has the dead.
    """
    able = [
        (access, endpoint)
        for access in accesses
        for endpoint in access.enabled
        if crawl_of(endpoint).in_bulk or not endpoint.needs_key or _has_room(access)
    ]

    def is_beaten(access: Access, endpoint: Endpoint) -> bool:
        order = _BEST_FIRST.get(endpoint.yields[0], ()) if endpoint.yields else ()
        rivals = [
            rival
            for rival, other in able
            if rival.provider.name in order
            and (other.yields[:1], crawl_of(other).in_bulk) == (endpoint.yields[:1], crawl_of(endpoint).in_bulk)
        ]
        best = min(rivals, key=lambda rival: (not rival.plan.paid, order.index(rival.provider.name)), default=access)
        return access.provider.name in order and best is not access

    return {endpoint for access, endpoint in able if not is_beaten(access, endpoint)}


def _has_room(access: Access) -> bool:
    """Whether the plan allows a request for each stock. No free one does, unless the settings lift its quota."""
    return (access.plan.paid or access.plan.per_day is not None) and not access.has_small_quota
