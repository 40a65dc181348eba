from collections.abc import Callable, Iterator

import msgspec

from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Params


class _Page(msgspec.Struct):
    count: int
    offset: int
    limit: int


def next_page(endpoint: str) -> Callable[[Capture], Iterator[tuple[str, Params]]]:
    """Only `count` shows that a reply was cut."""

    def follow(capture: Capture) -> Iterator[tuple[str, Params]]:
        page = msgspec.json.decode(capture.body, type=_Page)
        if page.offset < (reached := page.offset + page.limit) < page.count:
            yield endpoint, {**capture.params, "offset": str(reached)}

    return follow
