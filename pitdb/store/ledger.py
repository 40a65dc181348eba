"""The append-only ledger of security ids. It lives under `raw/`, so a rebuild finds the ids and mints none.

raw/ids/<number>-<sha256>.jsonl   a page; the numbers count up from zero
"""

import hashlib
import io
import re
from collections.abc import Sequence

import polars as pl

from pitdb.errors import DamagedArchive
from pitdb.store.releases import Releases
from pitdb.store.storage import Storage

LEDGER = "raw/ids"
LEDGER_SCHEMA = pl.Schema({"security_id": pl.Int64, "anchor": pl.String})
"""An anchor is a piece of evidence, as text, by which identity finds the security again."""

_PAGE = re.compile(rf"{LEDGER}/(?P<number>\d{{8}})-?(?P<sha256>[0-9a-f]*)\.jsonl")


def ledger_pages(storage: Storage) -> list[str]:
    return [key for key in storage.keys(LEDGER) if _PAGE.fullmatch(key)]


def absent_pages(pages: Sequence[str]) -> list[str]:
    """The gaps in the numbering, as patterns of their names."""
    numbers = {int(_named(page)["number"]) for page in pages}
    return [f"{LEDGER}/{number:08d}-*.jsonl" for number in range(max(numbers, default=0)) if number not in numbers]


def page_is_sound(storage: Storage, page: str) -> bool:
    return storage.sha256(page).startswith(_named(page)["sha256"])


def read_ledger(storage: Storage) -> pl.DataFrame:
    """Refuses a ledger that is not whole, since the ids of a lost page would be given out again."""
    pages, release = ledger_pages(storage), Releases(storage).current()
    lost = sorted(set(release.ledger_pages if release else ()) - set(pages)) or absent_pages(pages)
    if damaged := lost + [page for page in pages if not page_is_sound(storage, page)]:
        raise DamagedArchive(f"{damaged[0]} of the id ledger is missing or damaged. Restore it from a backup.")
    lines = b"".join(storage.read(page) for page in pages)
    return pl.read_ndjson(io.BytesIO(lines), schema=LEDGER_SCHEMA) if lines else LEDGER_SCHEMA.to_frame()


def append_to_ledger(storage: Storage, minted: pl.DataFrame) -> None:
    """The caller holds the build lock."""
    if minted.height:
        lines = minted.select(LEDGER_SCHEMA.names()).write_ndjson().encode()
        storage.put_once(f"{LEDGER}/{len(ledger_pages(storage)):08d}-{hashlib.sha256(lines).hexdigest()}.jsonl", lines)


def _named(page: str) -> re.Match[str]:
    named = _PAGE.fullmatch(page)
    assert named
    return named
