"""`pitdb.toml`. Keys never stand in it: they come from the environment."""

import tomllib
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import tomli_w

from pitdb.errors import UsageError, suggest
from pitdb.formats import SETTINGS_FORMAT, require_known_format


class ProviderSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The user's plan with one provider. A limit that is left out is the provider's usual one, and 0 is none."""

    enabled: bool | None = None
    paid: bool = False
    per_minute: Annotated[int, msgspec.Meta(ge=0)] | None = None
    per_day: Annotated[int, msgspec.Meta(ge=0)] | None = None
    since: date | None = None
    skip: tuple[str, ...] = ()
    also: tuple[str, ...] = ()


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = SETTINGS_FORMAT
    sec_contact: str = ""
    watchlist: tuple[str, ...] = ()
    universe: Literal["watchlist", "market"] = "watchlist"
    since: date | None = None
    base_url: str | None = None
    base_urls: dict[str, str] = {}
    providers: dict[str, ProviderSettings] = {}
    simulated: str | None = None
    """Names the simulated market in a demo home."""
    storage: Annotated[str, msgspec.Meta(pattern=r"^s3://[\w.-]+(/.*)?$")] | None = None
    """A bucket for raw files, tables and releases, instead of the home's folder."""
    replay_cutoffs: Annotated[int, msgspec.Meta(ge=1)] = 2
    factor_modules: tuple[str, ...] = ()
    statement_vendors: tuple[Literal["sharadar", "compustat", "fmp"], ...] = ()
    """Whose statements fill the panel where the SEC's do not reach, best first."""
    memory_gb: Annotated[float, msgspec.Meta(gt=0)] = 6
    """What a build may take over all its processes. It sets the size of batches, and how many run at once."""

    @property
    def working_bytes(self) -> int:
        """The half of the budget that is shared out. The rest is for libraries, and rows on their way to a file."""
        return int(self.memory_gb * 1e9 / 2)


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
    written = msgspec.to_builtins(settings, builtin_types=[date])
    return tomli_w.dumps({name: value for name, value in written.items() if value not in (None, {})}).encode()
