import re
from collections.abc import Iterator
from functools import partial

import msgspec
import polars as pl

from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Follow, Params
from pitdb.sources.endpoint import Cause, Provider, Refusal, endpoint, meaning_of
from pitdb.symbols import with_dashes

CALENDAR_CAP = 4000
FIRST_PAGE = {"page": "0", "limit": "100"}
STABLE = "https://financialmodelingprep.com/stable/"
V3 = "https://financialmodelingprep.com/api/v3/"
"""Closed to new subscribers, so its files are imported but never crawled."""

_NOT_PAID = Refusal(Cause.NOT_PAID, "it needs a higher FMP plan")
_BAD_KEY = Refusal(Cause.BAD_KEY, "FMP did not accept the key")

_NOTICE = re.compile(rb'\s*(\{\s*"Error Message"\s*:|Premium (Query Parameter|Endpoint)|Restricted Endpoint)')
_MEANINGS = (
    (rb"Legacy Endpoint", Refusal(Cause.NOT_PAID, "FMP has closed its v3 API to new subscribers")),
    (rb"Limit Reach", Refusal(Cause.QUOTA, "FMP's limit of calls or bandwidth is reached")),
    (rb"Invalid API KEY", _BAD_KEY),
    (rb"(Premium|Restricted|Special|Exclusive) (Query|Endpoint)", _NOT_PAID),
)


def _refusal(status: int, head: bytes) -> Refusal | None:
    """A refusal is plain text or an object, at times with HTTP 200."""
    return meaning_of(head, _NOTICE, _MEANINGS) or {401: _BAD_KEY, 402: _NOT_PAID, 403: _NOT_PAID}.get(status)


FMP = Provider(
    "fmp",
    "Financial Modeling Prep",
    key_variable="FMP_API_KEY",
    key_in=("header", "apikey"),
    per_minute=300,
    per_day=250,
    spell=lambda symbol: with_dashes(symbol, preferred="-P"),
    refusal=_refusal,
)
current_symbol_endpoint = partial(endpoint, FMP, symbols_of="capture_day")
"""Declares an endpoint whose rows, however old, carry the symbol of the day on which they are fetched."""


def is_listed_abroad(symbol_as_written: pl.Expr) -> pl.Expr:
    """FMP writes a class with a dash and an exchange with a dot: `MKC-V` is McCormick, and `MKC.V` is in Toronto."""
    return symbol_as_written.str.contains(".", literal=True)


def next_page(name: str) -> Follow:
    """Follows a full page of that endpoint with the next."""

    def follow(capture: Capture) -> Iterator[tuple[str, Params]]:
        if len(capture.json(list[msgspec.Raw])) >= int(FIRST_PAGE["limit"]):
            yield name, {**capture.params, "page": str(int(capture.params.get("page", 0)) + 1)}

    return follow
