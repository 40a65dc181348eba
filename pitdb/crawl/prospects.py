"""What a user will and will not get with the keys that they have."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pitdb.crawl.access import Access


class _Offer(NamedTuple):
    provider: str
    gives: str
    is_paid: bool = False


_OFFERS = {
    "Prices": (
        _Offer("tiingo", "decades, from Tiingo", is_paid=True),
        _Offer("alphavantage", "decades, from Alpha Vantage", is_paid=True),
        _Offer("fmp", "decades, from FMP", is_paid=True),
        _Offer("massive", "every stock, as far back as your plan goes, from Massive", is_paid=True),
        _Offer("alpaca", "every listed stock since 2016, dead ones too, from Alpaca"),
        _Offer("tiingo", "decades for the watchlist, from Tiingo"),
        _Offer("massive", "every stock for two years, from Massive"),
        _Offer("fmp", "five years for those of the watchlist that FMP's free plan has"),
        _Offer("alphavantage", "the last 100 days for a few of the watchlist, from Alpha Vantage"),
    ),
    "Statements, filings, insiders": (_Offer("sec", "from the SEC; statements begin in 2009"),),
    "Short selling": (_Offer("finra", "from FINRA"),),
    "Earnings dates": (
        _Offer("sec", "from 8-Ks"),
        _Offer("alphavantage", "with estimates, from Alpha Vantage"),
        _Offer("fmp", "with estimates, from FMP"),
    ),
    "Economic data": (_Offer("fred", "from FRED, as first published"),),
    "Past option chains": (_Offer("alphavantage", "from Alpha Vantage", is_paid=True),),
}
_WITHOUT = {
    "Prices": "NONE, so no returns and an empty factor panel. Set a key, or import files",
    "Economic data": "only as revised today; FRED_API_KEY gives the vintages",
    "Past option chains": "none; they need a paid Alpha Vantage plan, or files",
}
_FREE_KEYS = {
    "alpaca": "as-traded prices of the whole market since 2016, and so a filled factor panel",
    "tiingo": "prices from before 2016 for the watchlist",
    "alphavantage": "earnings estimates and surprises for the watchlist",
    "fred": "economic data as first published",
}


def prospects(accesses: Mapping[str, Access]) -> Iterator[tuple[str, str]]:
    """Each kind of data, and where it will come from."""
    for subject, offers in _OFFERS.items():
        best = {offer.provider: offer.gives for offer in reversed(offers) if _is_open(accesses[offer.provider], offer)}
        yield subject, "; ".join(reversed(best.values())) or _WITHOUT.get(subject, "none")


def most_useful_key(accesses: Mapping[str, Access]) -> str | None:
    """The free key that the user lacks and that would add most, in a sentence."""
    for name, gain in _FREE_KEYS.items():
        if (access := accesses[name]).is_on and not access.has_key:
            variables = " and ".join(access.provider.key_variables)
            return f"The free key that would add most is {access.provider.title}'s: {gain}. Set {variables}."
    return None


def _is_open(access: Access, offer: _Offer) -> bool:
    has_key = access.has_key or not access.provider.key_variables
    return access.is_on and has_key and (access.plan.paid or not offer.is_paid)
