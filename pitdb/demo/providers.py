"""All providers behind one function from request to reply, with the faults that a crawler must survive."""

import random
import threading
from collections import Counter
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from pitdb.demo.market import Market
from pitdb.demo.server import Reply, Request
from pitdb.demo.wire import finnhub, render
from pitdb.demo.wire.common import json_reply

_ALPHA_VANTAGE, _FMP = "www.alphavantage.co", "financialmodelingprep.com"
_PLANS = "https://www.alphavantage.co/premium/"


@dataclass(frozen=True)
class Faults:
    """All off by default. Chances are drawn for each URL and attempt, whatever the order of requests."""

    throttle: float = 0.0  # the chance of a 429
    throttle_after: int | None = None  # every request after this many gets a 429
    retry_after: int = 1  # seconds
    refuse: float = 0.0  # the chance that Alpha Vantage refuses with HTTP 200
    daily_quota: int | None = None  # Alpha Vantage's calls a day; its refusal repeats the key
    repeat_pages: bool = False  # past its last page, FMP serves the last page again
    require_contact: bool = False  # the SEC blocks a User-Agent that has no address in it
    broken: tuple[str, ...] = ()  # a URL that holds one of these gets a 503
    unpaid: tuple[str, ...] = ()  # a URL that holds one of these is outside the plan
    seed: int = 0


NO_FAULTS = Faults()
USUAL_FAULTS = Faults(throttle=0.002, refuse=0.002, repeat_pages=True, require_contact=True)


class Providers:
    """Serves `market`. Both it and `faults` may be replaced while a server runs."""

    def __init__(self, market: Market, faults: Faults = NO_FAULTS) -> None:
        self.market, self.faults = market, faults
        self._counts: Counter[object] = Counter()
        self._lock = threading.Lock()

    def advance(self) -> None:
        """Moves on by one trading day."""
        self.market = self.market.next_day()

    def __call__(self, request: Request) -> Reply:
        return self._fault(request) or self._answer(request)

    def _count(self, key: object) -> int:
        with self._lock:
            self._counts[key] += 1
            return self._counts[key]

    def _fault(self, request: Request) -> Reply | None:
        faults, is_sec = self.faults, request.host.endswith("sec.gov")
        total = self._count(None)
        luck = random.Random(f"{faults.seed} {request.url} {self._count(request.url)}")
        if any(part in request.url for part in faults.broken):
            return _page("SEC.gov | File Unavailable" if is_sec else "Service Unavailable", 503)
        if luck.random() < faults.throttle or (faults.throttle_after is not None and total > faults.throttle_after):
            page = _page("SEC.gov | Request Rate Threshold Exceeded" if is_sec else "Too Many Requests", 429)
            return replace(page, headers={"Retry-After": str(faults.retry_after)})
        if is_sec and faults.require_contact and "@" not in request.headers.get("user-agent", ""):
            return _page("SEC.gov | Your Request Originates from an Undeclared Automated Tool", 403)
        if any(part in request.url for part in faults.unpaid):
            return _unpaid(request.host)
        return self._refusal(request, luck) if request.host == _ALPHA_VANTAGE else None

    def _refusal(self, request: Request, luck: random.Random) -> Reply | None:
        quota = self.faults.daily_quota
        if quota is not None and self._count(self.market.today) > quota:
            return _information(
                f"We have detected your API key as {request.query.get('apikey', '')} and our standard API "
                f"rate limit is {quota} requests per day. Please subscribe to a premium plan at {_PLANS}"
            )
        if luck.random() < self.faults.refuse:
            return _information(f"Our standard API call frequency is 5 calls per minute. Please visit {_PLANS}")
        return None

    def _answer(self, request: Request) -> Reply:
        reply, page = render(self.market, request.url), request.query.get("page", "0")
        if self.faults.repeat_pages and request.host == _FMP and page.isdecimal():
            for earlier in reversed(range(min(int(page), 100))):
                if reply.body == b"[]":
                    query = urlencode(request.query | {"page": earlier})
                    reply = render(self.market, f"https://{_FMP}{request.path}?{query}")
        return reply


def _page(title: str, status: int) -> Reply:
    page = f"<!DOCTYPE html>\n<html><head><title>{title}</title></head><body><h1>{title}</h1></body></html>"
    return Reply(page.encode(), "text/html", status)


def _information(text: str) -> Reply:
    return json_reply({"Information": text})


def _unpaid(host: str) -> Reply:
    if host == _ALPHA_VANTAGE:
        return _information(f"This is a premium endpoint. You may subscribe to any of the premium plans at {_PLANS}")
    if host == _FMP:
        return Reply(b"Premium Query Parameter: this is not available under your current subscription", status=402)
    return finnhub.NO_ACCESS
