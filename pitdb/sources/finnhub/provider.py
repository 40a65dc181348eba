import re
from functools import partial

from pitdb.sources.endpoint import Cause, Provider, Refusal, endpoint, meaning_of

API = "https://finnhub.io/api/v1/"

_NOT_PAID = Refusal(Cause.NOT_PAID, "it needs a paid Finnhub plan")
_BAD_KEY = Refusal(Cause.BAD_KEY, "Finnhub did not accept the key")

_NOTICE = re.compile(rb'\s*\{\s*"error"\s*:\s*"')
_MEANINGS = (
    (rb"don't have access", _NOT_PAID),
    (rb"API limit reached", Refusal(Cause.THROTTLED, "Finnhub asks for fewer calls a minute")),
    (rb"(Invalid|use an) API key", _BAD_KEY),
)


def _refusal(status: int, head: bytes) -> Refusal | None:
    return meaning_of(head, _NOTICE, _MEANINGS) or {401: _BAD_KEY, 403: _NOT_PAID}.get(status)


FINNHUB = Provider(
    "finnhub",
    "Finnhub",
    key_variable="FINNHUB_API_KEY",
    key_in=("header", "X-Finnhub-Token"),
    per_minute=60,
    refusal=_refusal,
)
current_symbol_endpoint = partial(endpoint, FINNHUB, symbols_of="capture_day")
"""Declares an endpoint whose rows, however old, carry the symbol of the day on which they are fetched."""
