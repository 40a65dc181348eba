"""A request, the states that it goes through, and when it is due again."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from pitdb.sources.crawling import DAILY, MONTHLY, Crawl, Params, crawl_day
from pitdb.sources.endpoint import Cause, Endpoint

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_SYMBOL_PARAMETERS = ("symbol", "symbols", "ticker")


class State(StrEnum):
    PENDING = "pending"
    CLAIMED = "claimed"
    LANDED = "landed"
    CUT_SHORT = "cut short"
    ABSENT = "not available"
    NOT_PAID = "not paid for"
    FAILED = "failed"
    UNREADABLE = "unreadable"
    MISDATED = "from the future"
    WITHDRAWN = "withdrawn"


REOPENED = (State.UNREADABLE, State.MISDATED)
"""Of requests that had counted as finished."""


def state_after(cause: Cause) -> State:
    harmless = {Cause.NOT_YET: State.ABSENT, Cause.UNKNOWN: State.ABSENT, Cause.NOT_PAID: State.NOT_PAID}
    return harmless.get(cause, State.FAILED)


@dataclass(frozen=True)
class Request:
    endpoint: Endpoint
    url: str
    """At the real host, and without a key."""
    symbol: str | None = None
    """What a plan asked about, in pitdb's spelling."""
    trail: tuple[str, ...] = ()
    """The checksums of the replies that led here."""

    @classmethod
    def of(cls, endpoint: Endpoint, params: Params, template: str | None = None) -> "Request":
        spell, template = endpoint.provider.spell, template or endpoint.urls[0]
        spelt = {name: spell(value) if name in _SYMBOL_PARAMETERS else value for name, value in params.items()}
        address, _, query = template.partition("?")
        url = _PLACEHOLDER.sub(lambda match: quote(spelt[match[1]], safe=""), address)
        fixed = {name: value.format_map(spelt) for name, value in parse_qsl(query)}
        placed = _PLACEHOLDER.findall(template)
        rest = {name: value for name, value in spelt.items() if name not in placed}
        return cls(endpoint, url, params.get("symbol")).with_query(fixed | rest)

    def with_query(self, query: Params) -> "Request":
        parts = urlsplit(self.url)
        merged = {name: value for name, value in {**dict(parse_qsl(parts.query)), **query}.items() if value}
        return replace(self, url=parts._replace(query=urlencode(merged, safe=",")).geturl())

    @property
    def free(self) -> "Request | None":
        """What to ask for instead where this is not paid for."""
        return self.with_query(self.crawl.fallback) if self.crawl.fallback and not self.trail else None

    @property
    def params(self) -> dict[str, str]:
        return self.endpoint.params_in(self.url) or {}

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def settles_on(self) -> date:
        return self.crawl.settles_on(self.params) if self.crawl.settles_on else date.max

    @property
    def crawl(self) -> Crawl:
        return crawl_of(self.endpoint)


def crawl_of(endpoint: Endpoint) -> Crawl:
    assert endpoint.crawl, f"{endpoint.name} does not say how it is crawled"
    return endpoint.crawl


class Past(NamedTuple):
    """What became of a request so far."""

    state: str
    asked_at: float
    tried_at: float


def is_due(request: Request, past: Past | None, now: datetime) -> bool:
    if past is None:
        return True
    crawl, tried = request.crawl, datetime.fromtimestamp(past.tried_at, UTC)
    days = crawl_day(now) - crawl_day(tried)
    match past.state:
        case State.LANDED | State.CUT_SHORT if crawl.refresh is None or crawl_day(tried) > request.settles_on:
            return False
        case State.LANDED | State.CUT_SHORT | State.ABSENT if crawl.refresh is not None:
            return (now - tried if crawl.refresh < DAILY else days) >= crawl.refresh
        case State.UNREADABLE if crawl.refresh is None:
            # A file that never changes may be large, and beyond the parser however often it is fetched.
            return now - tried >= min(timedelta(seconds=past.tried_at - past.asked_at) / 4, MONTHLY)
        case State.ABSENT | State.NOT_PAID:
            # The longer it has been refused, the less often it is worth asking.
            refused_for = timedelta(seconds=past.tried_at - past.asked_at)
            return days >= min(max(refused_for / 4, DAILY), MONTHLY)
    return True
