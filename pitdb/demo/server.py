"""A quiet HTTP server on loopback that stands in for any host: `https://HOST/PATH` is at `/HOST/PATH`."""

import gzip
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import parse_qsl, urlsplit

_GZIP_MIN_BYTES = 2048


@dataclass(frozen=True)
class Request:
    """A request, as it would have been sent to the real host. Header names are in lower case."""

    url: str
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def path(self) -> str:
        return urlsplit(self.url).path

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query))


@dataclass(frozen=True)
class Reply:
    body: bytes
    content_type: str = "text/plain"
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


class LoopbackServer:
    """Answers with `respond`, in threads, for the length of a `with` block. `requests` is what came in."""

    def __init__(self, respond: Callable[[Request], Reply]) -> None:
        self.respond = respond
        self.requests: list[Request] = []

    def __enter__(self) -> Self:
        self._listener = _Listener(self)
        self._thread = threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.closed = True
        self._listener.shutdown()
        self._listener.server_close()
        self._thread.join()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._listener.server_port}"

    def local(self, url: str) -> str:
        """Where a real URL, or base URL, is served."""
        return f"{self.url}/{url.removeprefix('https://')}"


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, owner: LoopbackServer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.owner, self.closed = owner, False


class _Handler(BaseHTTPRequestHandler):
    server: _Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client may hang up, or be killed, at any moment
            super().handle()

    def do_GET(self) -> None:
        if self.server.closed:  # a kept-alive connection outlives the listener
            self.close_connection = True
            return
        request = Request(f"https:/{self.path}", {name.lower(): value for name, value in self.headers.items()})
        self.server.owner.requests.append(request)
        reply = self.server.owner.respond(request)
        body, headers = reply.body, {"Content-Type": reply.content_type, **reply.headers}
        if len(body) >= _GZIP_MIN_BYTES and "gzip" in request.headers.get("accept-encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body, compresslevel=1), "gzip"
        self.send_response(reply.status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Keep standard error for the crawler's progress."""
