"""Finds declarations, so that a new table or endpoint needs no entry in a list."""

import importlib
import pkgutil
from typing import TypeVar

T = TypeVar("T")


def declared(kind: type[T], *packages: str) -> list[T]:
    """Every module-level instance of `kind` in the packages, each once, in the order of module names."""
    found: dict[int, T] = {}
    for name in packages:
        package = importlib.import_module(name)
        below = pkgutil.walk_packages(package.__path__, f"{name}.")
        for module in (package, *(importlib.import_module(info.name) for info in below)):
            found |= {id(value): value for value in vars(module).values() if isinstance(value, kind)}
    return list(found.values())
