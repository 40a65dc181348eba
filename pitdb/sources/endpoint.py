"""How a provider and its endpoints are declared."""

import re
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from datetime import date
from enum import Enum
from functools import cached_property
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

import polars as pl

from pitdb.contract.dataset import Dataset
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Crawl

Parsed = Iterable[tuple[Dataset, pl.DataFrame]]
Parse = Callable[[Capture], Parsed]

SymbolsOf = Literal["capture_day", "row_day"] | Callable[[Capture], date | None]

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_SHAPES = {"cik": r"\d+", "accession": r"\d{10}-\d{2}-\d{6}"}


class Cause(Enum):
    THROTTLED = "too many requests"
    QUOTA = "the day's quota is used up"
    BLOCKED = "blocked"
    FORBIDDEN = "the provider refuses this client"
    BAD_KEY = "the key was not accepted"
    NOT_PAID = "not in the plan"
    NOT_YET = "not published"
    UNKNOWN = "the provider does not know it"
    BROKEN = "the provider failed"
    SILENT = "the host does not answer"


class Refusal(NamedTuple):
    cause: Cause
    detail: str
    """In pitdb's own words, because a reply may echo the key."""


def meaning_of(head: bytes, notice: re.Pattern[bytes], meanings: Iterable[tuple[bytes, Refusal]]) -> Refusal | None:
    """The first refusal whose words are in a reply that begins like a notice. Data may quote the same words."""
    return next((refusal for words, refusal in meanings if notice.match(head) and re.search(words, head)), None)


class Secret(NamedTuple):
    variable: str
    header: str


@dataclass(frozen=True, eq=False)
class Provider:
    name: str
    title: str
    _: KW_ONLY
    key_variable: str | None = None
    """The environment variable that holds the key."""
    key_in: tuple[Literal["query", "header"], str] | None = None
    key_prefix: str = ""
    """Stands before the key in its header, such as `Bearer `."""
    secret: Secret | None = None
    """The second part of a key that has two."""
    per_minute: float = 60
    paid_per_minute: float | None = None
    """Where a paid plan has another rate limit. 0 is none."""
    burst: int = 1
    """How many requests may go at once before the rate limit spaces them."""
    per_day: int | None = None
    symbols_a_month: int | None = None
    terms: str = ""
    """What its terms forbid that pitdb does. The user is told, and decides."""
    is_opt_in: bool = False
    """It is not asked until the settings enable it."""
    spell: Callable[[str], str] = str
    """From `BRK.B` to the provider's own spelling."""
    refusal: Callable[[int, bytes], Refusal | None] = lambda status, head: None
    """Tells a refusal by its status and the start of its body. An imported file counts as status 200."""

    @property
    def key_variables(self) -> list[str]:
        return [name for name in (self.key_variable, self.secret and self.secret.variable) if name]


@dataclass(frozen=True, eq=False)
class Endpoint:
    provider: Provider
    name: str
    """Stored in the manifest, so it never changes."""
    parse: Parse
    _: KW_ONLY
    yields: tuple[Dataset, ...]
    urls: tuple[str, ...]
    recognises: Callable[[Capture], bool] | None
    symbols_of: SymbolsOf
    crawl: Crawl | None
    needs_key: bool
    divisible: bool
    is_last_resort: bool

    def can_yield(self, dataset: Dataset) -> bool:
        return any(dataset.family == own.name for own in self.yields)

    def params_in(self, url: str) -> dict[str, str] | None:
        """The URL's placeholders and query, if the URL is one of this endpoint's."""
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        for path, fixed in self._patterns:
            if (match := path.fullmatch(f"{parts.hostname}{unquote(parts.path)}")) and fixed.items() <= query.items():
                return query | match.groupdict()
        return None

    def symbol_date(self, capture: Capture) -> date | None:
        """The day whose symbols the rows carry. None where each has that of its own day."""
        if callable(self.symbols_of):
            return self.symbols_of(capture)
        return capture.day if self.symbols_of == "capture_day" else None

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], dict[str, str]]]:
        return [_pattern(url) for url in self.urls]


def _pattern(template: str) -> tuple[re.Pattern[str], dict[str, str]]:
    parts = urlsplit(template)
    pieces = _PLACEHOLDER.split(parts.netloc + parts.path)
    path = "".join(
        f"(?P<{piece}>{_SHAPES.get(piece, '[^/]+?')})" if at % 2 else re.escape(piece)
        for at, piece in enumerate(pieces)
    )
    return re.compile(path), {name: value for name, value in parse_qsl(parts.query) if "{" not in value}


def endpoint(
    provider: Provider,
    *urls: str,
    yields: tuple[Dataset, ...],
    recognises: Callable[[Capture], bool] | None = None,
    symbols_of: SymbolsOf = "row_day",
    crawl: Crawl | None = None,
    needs_key: bool = True,
    divisible: bool = False,
    is_last_resort: bool = False,
) -> Callable[[Parse], Endpoint]:
    """Declares a parser, whose name becomes the endpoint's.

    The crawler fills the first URL's `{placeholders}`; any of them identifies an imported file. A file
    without a URL goes to the endpoint that `recognises` it. `symbols_of` says which day's symbol the rows
    carry. `needs_key=False` marks an open endpoint of a provider that has a key. A `divisible` parser gives only
    the rows of the capture's `share` of a zip, and the shares add up to the whole. One that `is_last_resort` is
    offered only the files that no other recognises.
    """
    return lambda parse: Endpoint(
        provider,
        parse.__name__,
        parse,
        yields=yields,
        urls=urls,
        recognises=recognises,
        symbols_of=symbols_of,
        crawl=crawl,
        needs_key=needs_key and provider.key_variable is not None,
        divisible=divisible,
        is_last_resort=is_last_resort,
    )
