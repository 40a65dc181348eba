"""The version of some code is the checksum of its source and of all that it imports from pitdb.

No one has to remember to raise a number, so a changed rule can never leave old rows standing.
"""

import hashlib
import re
from functools import cache
from pathlib import Path

import polars as pl

from pitdb.store.parts import digest

_ROOT = Path(__file__).parents[1]
_IMPORT = re.compile(r"^\s*from (pitdb[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_DATA_FILE = re.compile(r'"([\w./-]+\.(?:toml|csv|tsv|sql))"')


@cache
def code_version(*modules: str) -> str:
    seen: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (name := waiting.pop()) not in seen and (read := _read(name)):
            seen[name] = read[0]
            waiting += read[1]
    return digest([pl.__version__, seen])[:16]


@cache
def _read(module: str) -> tuple[str, list[str]] | None:
    """A module's checksum, with the data files beside it that it names, and what it may import."""
    stem = _ROOT.joinpath(*module.split("."))
    path = next((each for each in (stem.with_suffix(".py"), stem / "__init__.py") if each.is_file()), None)
    if path is None:
        return None
    source = path.read_text(encoding="utf-8")
    checksum = hashlib.sha256(source.encode())
    for name in _DATA_FILE.findall(source):
        if (data := path.parent / name).is_file():
            checksum.update(data.read_bytes())
    imported = [
        name
        for package, names in _IMPORT.findall(source)
        for name in (package, *(f"{package}.{each}" for each in re.findall(r"\w+", names)))
        if name != "pitdb"
    ]
    return checksum.hexdigest(), imported
