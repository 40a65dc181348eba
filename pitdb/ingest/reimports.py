"""What an import means for a file that the archive has already."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

import polars as pl

from pitdb.clock.instants import as_day
from pitdb.datasets.prices import BARS, COVERED_DAYS
from pitdb.ingest.readings import readings_where
from pitdb.sources.capture import LAG, UNDATED_IMPORT
from pitdb.sources.registry import endpoint_named
from pitdb.store.archive import Entry
from pitdb.store.storage import Storage
from pitdb.store.withdrawals import Decision, Reading, Record


class Reimports:
    """Sorts an import's entries into new ones, known ones and withdrawn ones, and decides what they replace."""

    def __init__(
        self, storage: Storage, entries: Sequence[Entry], out: Mapping[tuple[str, datetime], Record], own: set[str]
    ) -> None:
        """`own` has the identities of all the import's files, which never replace each other."""
        self._out, self._own = out, own
        self._by_body: dict[str, list[Reading]] = defaultdict(list)
        self._last_of_symbol: dict[tuple[str, str | None], Reading] = {}
        self.new: list[Entry] = []
        self.withdrawn: list[Record] = []
        self.decisions: dict[tuple[str, datetime], Decision] = {}

        is_same_body = pl.col("sha256").is_in({entry.sha256 for entry in entries})
        symbols = {entry.params["symbol"] for entry in entries if "symbol" in entry.params}
        is_same_stock = pl.col("symbol").is_in(symbols) & pl.col("name").is_not_null()
        for reading in readings_where(storage, is_same_body | is_same_stock):
            self._by_body[reading.sha256].append(reading)
            if reading.name and reading.symbol and reading.key not in out:
                self._last_of_symbol[reading.endpoint, reading.symbol] = reading
        self._earlier = {body: list(readings) for body, readings in self._by_body.items()}
        for entry in entries:
            self._sort(entry)

    def _sort(self, entry: Entry) -> None:
        reading, same = Reading.of(entry), self._same_captures(entry)
        records = [self._out[known.key] for known in same if known.key in self._out]
        if same and len(records) == len(same):
            last = max(records, key=lambda record: record.number)
            if last.action == "withdrawn":
                self.withdrawn.append(last)
                return
            self.decisions[last.reading.key] = Decision(last.reading, "restored", _imported_again(reading))
            reading = last.reading
        elif not same or self._was_overtaken(reading, same):
            self._by_body[entry.sha256].append(reading)
            self.new.append(entry)
        else:
            reading = next(known for known in reversed(same) if known.key not in self._out)
        for old in self._earlier.get(entry.sha256, ()):
            if old.key not in self._out and self._replaces(reading, old):
                self.decisions[old.key] = Decision(old, "replaced", _imported_again(reading))

    def _same_captures(self, entry: Entry) -> list[Reading]:
        """The archive's captures of the file with the same flags: of that day, or of any day if it is undated."""
        identity, day = entry.identity, as_day(entry.captured_at)
        alike = (known for known in self._by_body[entry.sha256] if known.identity == identity)
        return [known for known in alike if UNDATED_IMPORT in entry.params or as_day(known.captured_at) == day]

    def _was_overtaken(self, reading: Reading, same: list[Reading]) -> bool:
        """Whether another file of the stock came in between, so that importing this one makes it the newest again."""
        last = self._last_of_symbol.get((reading.endpoint, reading.symbol))
        is_repeat = any(known.is_dated or known.key == reading.key for known in same)
        return last is not None and last.identity not in self._own and not reading.is_dated and not is_repeat

    def _replaces(self, new: Reading, old: Reading) -> bool:
        if old.name is None or (old.url and new.url and old.url != new.url) or _target(old) != _target(new):
            return False
        if old.identity == new.identity:
            return new.is_dated and not old.is_dated
        if old.identity in self._own:
            return False
        is_renamed_copy = old.symbol is None and old.name != new.name and old.basis == new.basis
        return (old.symbol == new.symbol and not is_renamed_copy) or (
            old.name == new.name and not _is_list_of_actions(old)
        )


def _target(reading: Reading) -> list[str]:
    """The table or index that the file was meant for. One file may rightly go to several."""
    return [] if reading.declaration.startswith(LAG) else reading.declaration.split()[:2]


def _is_list_of_actions(reading: Reading) -> bool:
    """Whether many stocks may rightly have these bytes, as all without a split have the same empty list."""
    yields = endpoint_named(reading.source, reading.endpoint).yields
    return COVERED_DAYS in yields and BARS not in yields


def flags_of(reading: Reading) -> str:
    """`--symbol KO --basis raw`, or `no flags`."""
    captured = as_day(reading.captured_at) if reading.is_dated else None
    flags = {"symbol": reading.symbol, "basis": reading.basis, "captured": captured}
    given = (f"--{name} {value}" for name, value in flags.items() if value)
    return " ".join([reading.declaration, *given]).strip() or "no flags"


def _imported_again(reading: Reading) -> str:
    return f"imported again with {flags_of(reading)}"
