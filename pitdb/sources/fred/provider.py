import re
from collections.abc import Iterator

import msgspec

from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Follow, Params
from pitdb.sources.endpoint import Cause, Provider, Refusal, meaning_of

API = "https://api.stlouisfed.org/fred/"

_NOTICE = re.compile(rb'\s*\{\s*"error_code"\s*:')
_MEANINGS = (
    (rb"api_key", Refusal(Cause.BAD_KEY, "FRED did not accept the key")),
    (rb"Too Many Requests", Refusal(Cause.THROTTLED, "FRED asks for fewer calls a minute")),
    (rb"exist in ALFRED|No vintage dates", Refusal(Cause.UNKNOWN, "FRED keeps no vintages of the series")),
    (rb"does not exist", Refusal(Cause.UNKNOWN, "FRED does not know the series")),
    (rb"maximum number of vintage dates", Refusal(Cause.UNKNOWN, "the request spans too many vintages for FRED")),
)


def _refusal(status: int, head: bytes) -> Refusal | None:
    if not _NOTICE.match(head):  # Nearly every error is HTTP 400, so only its text tells.
        return None
    return meaning_of(head, _NOTICE, _MEANINGS) or Refusal(Cause.BROKEN, "FRED sent an error")


FRED = Provider(
    "fred",
    "FRED",
    key_variable="FRED_API_KEY",
    key_in=("query", "api_key"),
    per_minute=120,
    terms="FRED's terms forbid using its API to store its content or to put it in a database, as pitdb does. "
    "This product uses the FRED® API but is not endorsed or certified by the Federal Reserve Bank of St. Louis.",
    refusal=_refusal,
)


class _Page(msgspec.Struct):
    count: int
    offset: int
    limit: int


def next_page(endpoint: str) -> Follow:
    """Asks for the rest of a reply. Only `count` shows that it was cut."""

    def follow(capture: Capture) -> Iterator[tuple[str, Params]]:
        page = capture.json(_Page)
        if page.offset < (reached := page.offset + page.limit) < page.count:
            yield endpoint, {**capture.params, "offset": str(reached)}

    return follow
