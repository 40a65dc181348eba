"""The versions of what pitdb stores. Every later pitdb opens these; an earlier one refuses a later format."""

from pitdb.errors import PitdbError

RAW_FORMAT = 1
SETTINGS_FORMAT = 1
RELEASE_FORMAT = 1


def require_known_format(what: object, found: object, newest_known: int) -> None:
    if not isinstance(found, int):
        raise PitdbError(f"{what} gives {found!r} as its format, which must be a whole number.")
    if found > newest_known:
        raise PitdbError(f"{what} has format {found}, but this pitdb reads up to format {newest_known}. Upgrade pitdb.")
