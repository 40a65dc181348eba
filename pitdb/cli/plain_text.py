"""Keeps terminal codes in names, reasons and file names from reaching the terminal: they are shown as `\\x1b`."""

import io
import sys
from typing import TextIO

_CONTROLS = (*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0))
_DIRECTION_OVERRIDES = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
_ESCAPES = {code: chr(code).encode("unicode_escape").decode() for code in (*_CONTROLS, *_DIRECTION_OVERRIDES)}


def plain(text: str) -> str:
    return text.translate(_ESCAPES)


class _PlainStream(io.TextIOWrapper):
    def write(self, text: str) -> int:
        super().write(plain(text))
        return len(text)


def keep_output_plain() -> None:
    """Filters the standard streams themselves, so that no `print` has to remember to."""
    sys.stdout, sys.stderr = _filtered(sys.stdout), _filtered(sys.stderr)


def _filtered(stream: TextIO) -> TextIO:
    return _PlainStream(stream.buffer, stream.encoding, "backslashreplace", line_buffering=True)
