import re
from collections.abc import Iterator
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlsplit

import msgspec

from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Follow, Params, Scope
from pitdb.sources.endpoint import Cause, Provider, Refusal, meaning_of

FREE_HISTORY = timedelta(days=725)

_FIRST_DAY = date(2003, 9, 10)
_NOTICE = re.compile(rb'\s*\{\s*"status"\s*:\s*"(NOT_AUTHORIZED|ERROR)"')
_MEANINGS = (
    (
        rb"NOT_AUTHORIZED",
        Refusal(Cause.NOT_PAID, "it is too old or too new for your Massive plan, or needs a higher one"),
    ),
    (rb"maximum requests per minute", Refusal(Cause.THROTTLED, "Massive asks for fewer calls a minute")),
    (rb"API Key", Refusal(Cause.BAD_KEY, "Massive did not accept the key")),
)


def _refusal(status: int, head: bytes) -> Refusal | None:
    if b'"queryCount"' in head and re.search(rb'"resultsCount"\s*:\s*0\b', head):
        return Refusal(Cause.NOT_YET, "Massive has no bars for those days")
    return meaning_of(head, _NOTICE, _MEANINGS)


MASSIVE = Provider(
    "massive",
    "Massive (Polygon)",
    key_variable="MASSIVE_API_KEY",
    key_in=("header", "Authorization"),
    key_prefix="Bearer ",
    per_minute=5,
    paid_per_minute=3000,
    spell=lambda symbol: symbol.replace(".PR", "p"),
    refusal=_refusal,
)


def on_both_hosts(*paths: str) -> list[str]:
    return [f"https://{host}/{path}" for path in paths for host in ("api.massive.com", "api.polygon.io")]


def first_day(scope: Scope) -> date:
    """The first day that the plan has."""
    return _FIRST_DAY if scope.is_paid else scope.today - FREE_HISTORY


class _Page(msgspec.Struct):
    next_url: str | None = None


def cursor_of(capture: Capture) -> str | None:
    return dict(parse_qsl(urlsplit(capture.json(_Page).next_url or "").query)).get("cursor")


def next_page(name: str) -> Follow:
    """Takes only the cursor of `next_url`, so the key goes nowhere else, and each page says what it is of."""

    def follow(capture: Capture) -> Iterator[tuple[str, Params]]:
        if cursor := cursor_of(capture):
            yield name, {**capture.params, "cursor": cursor}

    return follow
