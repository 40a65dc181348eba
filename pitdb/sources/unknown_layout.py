"""What to tell the user of a table that no parser recognises."""

from contextlib import suppress

from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.custom.subjects import DATE_NAMES
from pitdb.sources.files.layouts import NAMES
from pitdb.tabular import letters_of, read_batches

_UNKNOWN = "it is not in a layout that pitdb knows"
_MOST_NAMED = 12
_SYMBOL, _DATE = NAMES["symbol"], (*NAMES["date"], *DATE_NAMES)

# Each layout's columns with their spellings: those that it needs, and others that hint at it.
_LAYOUTS = {
    "daily prices": ((_DATE, NAMES["close"]), (_SYMBOL, *(NAMES[name] for name in ("open", "high", "low", "volume")))),
    "a list of splits": ((_DATE, NAMES["split"]), (_SYMBOL, ("ratio",))),
    "a list of dividends": ((_DATE, NAMES["dividend"]), (_SYMBOL, ("amount", "cash"), ("ex_date",))),
    "an option chain": ((("strike",), ("expiry", "expiration"), ("bid",), ("ask",)), (_SYMBOL, _DATE)),
    "CRSP's daily file": ((("permno",), ("date", "dlycaldt"), ("prc", "dlyprc")), (("ret", "dlyret"), ("permco",))),
    "the CCM link": ((("gvkey",), ("lpermno", "permno"), ("linkdt",), ("linkenddt",)), (("linktype",),)),
    "a Compustat file": ((("gvkey",), ("datadate",)), (("tic",), ("indfmt",), ("fyear",))),
    "Sharadar's SF1": ((("ticker",), ("dimension",), ("datekey",), ("reportperiod",)), (("calendardate",),)),
    "an index's members, which need --index NAME": ((_SYMBOL, ("start_date",), ("end_date",)), ()),
    "an index's changes, which need --index NAME": ((_DATE, ("add", "added"), ("remove", "removed")), ()),
}
_EXPECTED = [name for needs, hints in _LAYOUTS.values() for names in (*needs, *hints) for name in names]


def describe_unknown(capture: Capture) -> str:
    if len(columns := _columns(capture)) < 2:
        return _UNKNOWN
    given = set(map(letters_of, columns))

    def has(spellings: tuple[str, ...]) -> bool:
        return not given.isdisjoint(map(letters_of, spellings))

    def likeness(title: str) -> float:
        needs, hints = _LAYOUTS[title]
        return sum(map(has, (*needs, *hints))) - sum(not has(names) for names in needs) / 2

    nearest = max(_LAYOUTS, key=likeness)
    lacks = ", ".join(names[0] for names in _LAYOUTS[nearest][0] if not has(names))
    seen = ", ".join(name[:40] for name in columns[:_MOST_NAMED]) + (", ..." if columns[_MOST_NAMED:] else "")
    return (
        f"{_UNKNOWN}. Its columns are {seen}. The nearest layout is that of {nearest}"
        f"{f', for which it lacks {lacks}' if lacks else ''}. To load it as a table of your own, pass --table NAME"
    )


def _columns(capture: Capture) -> list[str]:
    if capture.is_json or capture.head.lstrip().startswith(b"<"):
        return []
    with suppress(UnreadableFile):
        return next(read_batches(capture.file, _EXPECTED, repeats=True, as_written=True, batch_bytes=1 << 16)).columns
    with suppress(UnreadableFile):
        places = [str(place) for place in range(_MOST_NAMED + 1)]
        rows = next(read_batches(capture.file, (), headerless=places, batch_bytes=1 << 16))
        return [cell for row in rows.head(1).rows() for cell in row if cell]
    return []
