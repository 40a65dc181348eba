"""`pitdb.toml`. Keys never stand in it: they come from the environment."""

import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
import tomli_w

from pitdb.errors import UsageError, suggest
from pitdb.formats import SETTINGS_FORMAT, require_known_format


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = SETTINGS_FORMAT
    sec_contact: str = ""
    watchlist: tuple[str, ...] = ()
    replay_cutoffs: Annotated[int, msgspec.Meta(ge=1)] = 2


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        require_known_format(path, written.get("format", SETTINGS_FORMAT), SETTINGS_FORMAT)
        for name in written.keys() - Settings.__struct_fields__:
            raise UsageError(f"{path}: there is no setting {name!r}.{suggest(name, Settings.__struct_fields__)}")
        return msgspec.convert(written, Settings)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, msgspec.ValidationError) as error:
        raise UsageError(f"{path}: {error}") from error


def settings_as_toml(settings: Settings) -> bytes:
    return tomli_w.dumps(msgspec.to_builtins(settings)).encode()
