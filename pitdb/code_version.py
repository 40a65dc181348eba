"""A checksum of what code means: its syntax tree, that of all it imports from pitdb, and its libraries' versions.

No one has to remember to raise a number, so a changed rule never leaves old rows standing. A reworded comment or
docstring rebuilds nothing.
"""

import ast
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from pitdb.memo import memoized
from pitdb.store.parts import digest

_ROOT = Path(__file__).parents[1]
_DATA_SUFFIXES = (".toml", ".csv", ".tsv", ".sql")
_LIBRARIES = ("defusedxml", "exchange_calendars", "fastexcel", "msgspec", "polars", "selectolax", "tzdata")
"""Those that decide what rows say. exchange_calendars has the trading sessions."""


@cache
def code_version(*modules: str, alone: tuple[str, ...] = ()) -> str:
    """The version of the modules with their imports, and of those in `alone` without."""
    meanings = {module: _meaning(module)[0] for module in alone}
    waiting, seen = list(modules), set()
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen.add(module)
            meanings[module], imported = _meaning(module)
            waiting += imported
    return digest([_library_versions(), meanings])[:16]


def package_version() -> str:
    try:
        return version("pitdb")
    except PackageNotFoundError:
        return "checkout"


@cache
def _library_versions() -> list[str]:
    return [version(library) for library in _LIBRARIES]


@cache
def _path_of(module: str) -> Path | None:
    stem = _ROOT.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


@cache
def _meaning(module: str) -> tuple[str, list[str]]:
    """A module's checksum, with the data files beside it that it names, and the modules of pitdb that it imports."""
    if (path := _path_of(module)) is None:
        return "", []
    checksum, imported, data_files = memoized(path, lambda: _read_tree(path.read_bytes()))
    data = [file.read_bytes() for name in data_files if (file := path.parent / name).is_file()]
    return digest([checksum, data]), [name for name in imported if name != "pitdb" and _path_of(name)]


def _read_tree(source: bytes) -> tuple[str, list[str], list[str]]:
    tree, imported, data_files = ast.parse(source), [], []
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(module=str(package)) if package.partition(".")[0] == "pitdb":
                imported += [package, *(f"{package}.{alias.name}" for alias in node.names)]
            case ast.Constant(value=str(name)) if name.endswith(_DATA_SUFFIXES):
                data_files.append(name)
            case ast.Module() | ast.ClassDef() | ast.FunctionDef():
                node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return digest(ast.dump(tree)), imported, data_files


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
