"""Where else to look for a file that is not at its usual address."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from pitdb.crawl.client import Refused
from pitdb.crawl.fetcher import Fetcher
from pitdb.crawl.request import Request


class MovedFiles:
    """An index page is only a hint, so it is read once in a run and not archived."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher, self._lock = fetcher, threading.Lock()
        self._links: dict[str, list[str]] = {}

    def other_places(self, request: Request) -> Iterator[Request]:
        if not request.crawl.moves:
            return
        stem = request.url.rpartition("/")[2].partition(".")[0]
        linked = [replace(request, url=url) for url in self._linked(request) if url.rpartition("/")[2].startswith(stem)]
        known = [Request.of(request.endpoint, request.params, template) for template in request.endpoint.urls]
        others = {other.url: other for other in (*linked, *known) if other.host == request.host}
        yield from (other for url, other in others.items() if url != request.url)

    def _linked(self, request: Request) -> list[str]:
        if (page := request.crawl.index_page) is None:
            return []
        with self._lock:
            if page not in self._links:
                self._links[page] = []
                with suppress(Refused):
                    capture = self._fetcher.fetch(Request(replace(request.endpoint, yields=()), page)).capture
                    with capture.file:
                        anchors = LexborHTMLParser(capture.body).css("a[href]")
                    self._links[page] = [urljoin(page, anchor.attributes["href"]) for anchor in anchors]
            return self._links[page]
