"""The libraries of team mode are optional, and slow to load, so they are imported only when asked for."""

from collections.abc import Iterator
from contextlib import contextmanager

from pitdb.errors import PitdbError


@contextmanager
def needing(extra: str, purpose: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise PitdbError(f"{purpose} needs {error.name}. Install pitdb with its extra: pitdb[{extra}].") from None
