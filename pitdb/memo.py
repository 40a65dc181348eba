"""Results that depend only on installed code, kept beside the bytecode so that each new process need not redo them."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from typing import TypeVar, cast

T = TypeVar("T")


def memoized(module: Path, compute: Callable[[], T], *versions: str) -> T:
    """What `compute` gives, as JSON holds it, for this text of the module and those versions of libraries."""
    checksum = hashlib.sha256(module.read_bytes() + " ".join(versions).encode()).hexdigest()[:16]
    kept = Path(cache_from_source(str(module))).with_suffix(f".{checksum}.json")
    with suppress(OSError, ValueError):
        return cast(T, json.loads(kept.read_bytes()))
    result = compute()
    with suppress(OSError):
        kept.write_text(json.dumps(result))
    return result
