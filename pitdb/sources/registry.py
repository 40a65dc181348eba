"""Every provider and endpoint, and which of them a file belongs to."""

from dataclasses import replace
from functools import cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from pitdb.contract.dataset import CAPTURES, HISTORIES, UNTYPED_ROWS, Dataset, member_of
from pitdb.discovery import declared
from pitdb.errors import PitdbError, UnreadableFile
from pitdb.sources.capture import INDEX, TABLE, Capture
from pitdb.sources.declined import why_declined
from pitdb.sources.endpoint import Endpoint, Provider
from pitdb.tabular import is_workbook

_KEY_PARAMETERS = {"apikey", "api_key", "api_token", "token", "key", "access_token"}


@cache
def endpoints() -> dict[tuple[str, str], Endpoint]:
    return {(endpoint.provider.name, endpoint.name): endpoint for endpoint in declared(Endpoint, "pitdb.sources")}


@cache
def providers() -> dict[str, Provider]:
    return {endpoint.provider.name: endpoint.provider for endpoint in endpoints().values()}


@cache
def datasets() -> dict[str, Dataset]:
    parsed = (dataset for endpoint in endpoints().values() for dataset in endpoint.yields)
    return {dataset.name: dataset for dataset in (*parsed, CAPTURES, HISTORIES, UNTYPED_ROWS)}


def dataset_named(name: str) -> Dataset:
    family, _, member = name.partition("-")
    return member_of(datasets()[family], member) if member else datasets()[family]


def endpoint_named(source: str, name: str) -> Endpoint:
    if found := endpoints().get((source, name)):
        return found
    raise PitdbError(f"The archive holds files of {source}/{name}, which this pitdb does not know. Upgrade pitdb.")


def without_keys(url: str) -> str:
    parts = urlsplit(url)
    query = [(name, value) for name, value in parse_qsl(parts.query) if name.lower() not in _KEY_PARAMETERS]
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=urlencode(query), fragment="").geturl()


def identify(capture: Capture) -> tuple[Endpoint, Capture] | None:
    """The file's endpoint, by its URL or else its content, and the capture with the URL's parameters."""
    _refuse_notices(capture)
    for flag, name in ((TABLE, "table"), (INDEX, "index_members")):
        if flag in capture.params:
            return None if capture.is_zip and not is_workbook(capture.file) else (endpoints()["custom", name], capture)
    by_url = {
        endpoint: replace(capture, params={**params, **capture.params})
        for endpoint in endpoints().values()
        if capture.url and (params := endpoint.params_in(capture.url)) is not None
    }
    if len(by_url) == 1:
        return by_url.popitem()
    candidates = by_url or dict.fromkeys(endpoints().values(), capture)
    matches = _recognising(candidates, as_last_resort=False)
    if not matches and (reason := why_declined(capture)):
        raise UnreadableFile(reason)
    matches = matches or _recognising(candidates, as_last_resort=True)
    if len(matches) > 1:
        names = " or ".join(f"{endpoint.provider.name}/{endpoint.name}" for endpoint, _ in matches)
        raise UnreadableFile(f"it could be {names}; give its URL with --list")
    return matches[0] if matches else None


def _recognising(candidates: dict[Endpoint, Capture], *, as_last_resort: bool) -> list[tuple[Endpoint, Capture]]:
    return [
        (endpoint, seen)
        for endpoint, seen in candidates.items()
        if endpoint.is_last_resort == as_last_resort and endpoint.recognises and endpoint.recognises(seen)
    ]


def _refuse_notices(capture: Capture) -> None:
    if not capture.head.strip():
        raise UnreadableFile("the file is empty")
    for provider in providers().values():
        if refusal := provider.refusal(200, capture.head):
            raise UnreadableFile(f"it is a provider's refusal, not data: {refusal.detail}")
