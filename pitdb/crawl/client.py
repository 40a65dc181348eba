"""One HTTP request: the key goes in here and nowhere else, and a refusal never comes out as data."""

import logging
import re
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz
from typing import IO, NamedTuple
from urllib.parse import quote, urljoin, urlsplit

import httpx

from pitdb import limits
from pitdb.crawl.access import Access
from pitdb.crawl.request import Request
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Cause, Refusal

MAX_KEYED_REPLY_BYTES = 512 << 20
SILENCE_SECONDS = 25
_SPOOL_BYTES = 16 << 20
_MOST_REDIRECTS = 3
_SHORTEST_SECRET_LENGTH = 8  # A shorter key, such as "demo", is no secret, and may well occur in the data.
_WEB_PAGE = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)
_CAUSES = {401: Cause.BAD_KEY, 402: Cause.NOT_PAID, 404: Cause.UNKNOWN, 410: Cause.UNKNOWN, 429: Cause.THROTTLED}

# httpx logs every URL, and Alpha Vantage's hold the key.
logging.getLogger("httpx").setLevel(logging.WARNING)


class Refused(Exception):
    def __init__(self, refusal: Refusal, *, retry_after: float | None = None, is_final: bool = False) -> None:
        super().__init__(refusal.detail)
        self.cause, self.retry_after, self.is_final = refusal.cause, retry_after, is_final


class Reply(NamedTuple):
    capture: Capture
    bytes_sent: int


class Client:
    def __init__(self, access: Access, clock: Callable[[], datetime]) -> None:
        self._access, self._clock = access, clock
        self._http = httpx.Client(
            headers={b"User-Agent": access.user_agent.encode()},
            timeout=httpx.Timeout(SILENCE_SECONDS, connect=10),
            mounts={"http://127.0.0.1": None},  # Never through a proxy.
        )

    def close(self) -> None:
        self._http.close()

    def get(self, request: Request) -> Reply:
        """The reply, whose file the caller closes. Raises Refused for anything but data."""
        file = tempfile.SpooledTemporaryFile(_SPOOL_BYTES)  # noqa: SIM115
        try:
            response = self._download(request, file)
            name = urlsplit(request.url).path.rpartition("/")[2]
            capture = Capture(file, self._clock().astimezone(UTC), name, request.url, request.params)
            if refusal := self._refusal(request, response.status_code, capture):
                is_final = refusal.cause is Cause.BROKEN and response.is_client_error
                raise Refused(refusal, retry_after=_retry_after(response), is_final=is_final)
        except BaseException:
            file.close()
            raise
        return Reply(capture, response.num_bytes_downloaded)

    def _download(self, request: Request, file: IO[bytes]) -> httpx.Response:
        url, key = request.url, self._access.key if request.endpoint.needs_key else ""
        for _ in range(_MOST_REDIRECTS + 1):
            response = self._stream(url, key, file)
            if not response.has_redirect_location:
                return response
            url = urljoin(url, response.headers["Location"])
            if key or urlsplit(url)[:2] != urlsplit(request.url)[:2]:
                break
        raise Refused(Refusal(Cause.BROKEN, "it redirects where pitdb does not follow"), is_final=True)

    def _stream(self, url: str, key: str, file: IO[bytes]) -> httpx.Response:
        address, headers = httpx.URL(self._served_at(url)), {}
        provider = self._access.provider
        match provider.key_in if key else None:
            case ("query", name):
                address = address.copy_add_param(name, key)
            case ("header", name):
                headers[name] = provider.key_prefix + key
        if key and provider.secret:
            headers[provider.secret.header] = self._access.secret
        most = MAX_KEYED_REPLY_BYTES if key else limits.MAX_FILE_BYTES
        file.seek(0)
        file.truncate()
        try:
            with self._http.stream("GET", address, headers=headers) as response:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    if file.tell() > limits.largest_expansion(response.num_bytes_downloaded, most):
                        raise Refused(Refusal(Cause.BROKEN, "the reply is past the limit of size"), is_final=True)
        except httpx.HTTPError as error:
            # Only its kind, because its text may quote the request.
            cause = Cause.SILENT if isinstance(error, httpx.TimeoutException) else Cause.BROKEN
            raise Refused(Refusal(cause, f"no reply from {address.host} ({type(error).__name__})")) from None
        for part in (key, self._access.secret) if key else ():
            if len(part) >= _SHORTEST_SECRET_LENGTH:
                _blank_out(part, file)
        return response

    def _served_at(self, url: str) -> str:
        settings, host = self._access.settings, urlsplit(url).netloc
        rest = url.partition(host)[2]
        if base := settings.base_urls.get(host):
            return base.rstrip("/") + rest
        return f"{settings.base_url.rstrip('/')}/{host}{rest}" if settings.base_url else url

    def _refusal(self, request: Request, status: int, capture: Capture) -> Refusal | None:
        if refusal := self._access.provider.refusal(status, capture.head):
            return refusal
        if status != httpx.codes.OK:
            cause = _CAUSES.get(status, Cause.BROKEN)
            return Refusal(cause, f"{cause.value} (HTTP {status})")
        if not capture.head.strip():
            return Refusal(Cause.BROKEN, "the reply is empty")
        if _WEB_PAGE.match(capture.head) and not _may_be_a_web_page(request, capture):
            return Refusal(Cause.BROKEN, "the reply is a web page, not data")
        return None


def _may_be_a_web_page(request: Request, capture: Capture) -> bool:
    endpoint = request.endpoint
    is_recognised = bool(endpoint.recognises and endpoint.recognises(capture))
    return is_recognised or capture.name.endswith((".htm", ".html")) or not endpoint.yields


def _blank_out(key: str, file: IO[bytes]) -> None:
    file.seek(0)
    spellings = "|".join(re.escape(spelling) for spelling in (key, quote(key, safe="")))
    body, echoes = re.subn(spellings.encode(), b"REDACTED", file.read())
    if echoes:
        file.seek(0)
        file.truncate(file.write(body))


def _retry_after(response: httpx.Response) -> float | None:
    written = response.headers.get("Retry-After", "").strip()
    if written.isdecimal():
        return float(written)
    moment = parsedate_tz(written)
    return max(mktime_tz(moment) - time.time(), 0) if moment else None
