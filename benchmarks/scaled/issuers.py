"""Invented identifiers, and the zip that every generator writes."""

import zipfile
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

FIRST_CIK = 3_000_000
_SCATTER = 7_919  # A prime, so that neighbouring numbers get distinct symbols that are far apart.


class Issuer(NamedTuple):
    """A company or a fund, and the years in which it files and trades."""

    number: int
    first_year: int
    last_year: int

    @property
    def cik(self) -> int:
        return FIRST_CIK + self.number

    @property
    def symbol(self) -> str:
        return "".join(ascii_uppercase[self.number * _SCATTER // 26**place % 26] for place in range(4))

    @property
    def name(self) -> str:
        return f"{self.symbol}{self.symbol[::-1]} INDUSTRIES INC"

    @property
    def cusip(self) -> str:
        body = f"{self.number + 100_000}10"
        weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(body))
        return f"{body}{-sum(value // 10 + value % 10 for value in weighted) % 10}"


def new_zip(path: Path) -> zipfile.ZipFile:
    return zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
