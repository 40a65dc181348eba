"""The symbol in a download's name."""

import re

from pitdb.sources.capture import Capture
from pitdb.symbols import canonical_symbol

STOOQ_NAME = re.compile(r"([a-z0-9-]+)_us_d(?:\W|_).*")

_WORD = r"(?i:daily|adjusted|data|prices?|history|historical|quotes|stock|splits|dividends|returns)"
# Only capitals are taken for a symbol, so that `prices.csv` and `apple.csv` are not.
_NAMES = (
    re.compile(
        rf"(?:{_WORD}[_ -])*(?!{_WORD}\.)([A-Z]{{1,5}}(?:[._-][A-Z])?)(?:[_ -]{_WORD})*(?: ?\(\d+\))?\.\w{{3,7}}"
    ),
    re.compile(r"(?:WIKI|EOD)-(\w+)\.\w+"),
    STOOQ_NAME,
)


def symbol_of_file(capture: Capture) -> str:
    """The symbol that the user gave, or else the file's name: `BRK.B.csv`, `daily_AAPL.csv`, `AAPL_data.csv`."""
    named = next((found[1] for pattern in reversed(_NAMES) if (found := pattern.fullmatch(capture.name))), None)
    return canonical_symbol(capture.params.get("symbol") or capture.symbol(named))
