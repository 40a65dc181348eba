import re
from collections.abc import Iterator

import msgspec

from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Follow, Params
from pitdb.sources.endpoint import Cause, Provider, Refusal, Secret, meaning_of

API = "https://data.alpaca.markets/"

_NOTICE = re.compile(rb'\s*\{\s*("code"\s*:\s*\d+\s*,\s*)?"message"\s*:')
_BAD_KEY = Refusal(Cause.BAD_KEY, "Alpaca did not accept the key and its secret")
_MEANINGS = (
    (rb"subscription does not permit", Refusal(Cause.FORBIDDEN, "Alpaca's plan does not allow the consolidated feed")),
    (rb"access key verification|forbidden", _BAD_KEY),
    (rb"asset not found", Refusal(Cause.UNKNOWN, "Alpaca does not know the symbol")),
    (rb"invalid symbol", Refusal(Cause.BROKEN, "Alpaca calls one of the symbols invalid")),
)


def _refusal(status: int, head: bytes) -> Refusal | None:
    return meaning_of(head, _NOTICE, _MEANINGS) or (_BAD_KEY if status in (401, 403) else None)


ALPACA = Provider(
    "alpaca",
    "Alpaca",
    key_variable="APCA_API_KEY_ID",
    key_in=("header", "APCA-API-KEY-ID"),
    secret=Secret("APCA_API_SECRET_KEY", "APCA-API-SECRET-KEY"),
    per_minute=200,
    refusal=_refusal,
)


class _Page(msgspec.Struct):
    next_page_token: str | None = None


def page_token(capture: Capture) -> str | None:
    """What asks for the next page. A short page is not the last: only a null token says so."""
    return capture.json(_Page).next_page_token


def next_page(name: str) -> Follow:
    def follow(capture: Capture) -> Iterator[tuple[str, Params]]:
        if token := page_token(capture):
            yield name, {**capture.params, "page_token": token}

    return follow
