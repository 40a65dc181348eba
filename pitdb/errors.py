"""Every error that pitdb raises on purpose. The message names the cause and, where it can, the fix."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches


class PitdbError(Exception):
    """Something that the user can understand and mend."""


class UsageError(PitdbError, ValueError):
    """An argument or a setting is wrong."""


class UnknownSymbol(PitdbError, LookupError):
    """No security held the symbol on that day."""


class UnreadableFile(PitdbError):
    """One file cannot be used. The others still can."""


class DamagedArchive(PitdbError):
    """A stored file is missing, or is not what its checksum says."""


class DamagedCache(DamagedArchive):
    """The same of a file that pitdb can make again from `raw/`."""

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.key = key

    def __str__(self) -> str:
        return f"{self.key} is missing or mismatched. `pitdb rebuild` makes it again from raw/."


class Unavailable(PitdbError, OSError):
    """A server is down or refuses. Like a disk's fault it says nothing about the data, so no file gets the blame."""


class ReleaseRefused(PitdbError):
    """A gate stopped the promotion, and the current release stands."""


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error and those that led to it, each once: Dagster makes an error the cause of its own cause."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def suggest(word: str, known: Iterable[str], most: int = 1) -> str:
    """A sentence that offers the nearest known words, or nothing."""
    word, by_folded = word.casefold(), {name.casefold(): name for name in known}
    longer = sorted(name for name in by_folded if name.endswith(f"_{word}"))
    nearest = get_close_matches(word, by_folded, n=most) or longer[:most]
    return f" Did you mean {' or '.join(repr(by_folded[name]) for name in nearest)}?" if nearest else ""
